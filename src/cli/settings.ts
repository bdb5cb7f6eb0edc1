import * as z from 'zod';
import { hex32 } from '../core/api/fields.ts';
import { TercetError } from '../core/errors.ts';
import { NETWORK_NAMES } from '../core/names.ts';

const url = (protocol: RegExp, form: string) => z.url({ protocol, error: `must look like ${form}` });

const environment = z.object({
  DATABASE_URL: z.string().regex(/^postgres(ql)?:\/\//, 'must look like postgres://user:password@host/name'),
  ELECTRUM_URL: z
    .string()
    .transform((list) => list.split(',').map((entry) => entry.trim()))
    .pipe(z.array(url(/^(tcp|ssl)$/, 'ssl://host:50002'))),
  SMTP_URL: url(/^smtps?$/, 'smtps://user:password@host'),
  PUBLIC_URL: url(/^https?$/, 'https://wallet.example.com').transform((text) => new URL(text).origin),
  PORT: z.coerce.number().int().min(1).max(65535).default(3000),
  TERCET_NETWORK: z.enum(NETWORK_NAMES),
  TERCET_MASTER_KEY: hex32.transform((hex) => Buffer.from(hex, 'hex')),
  TERCET_HOST: z.string().default('127.0.0.1'),
  TERCET_PROXIES: z.coerce.number().int().min(0).default(0),
  TERCET_MAIL_FROM: z.string().optional(),
  TERCET_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
});

export type Settings = z.output<typeof environment>;

/** Names every setting that is wrong, and never repeats a value: several are secrets. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const result = environment.safeParse(env);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path: [name], message }) =>
    env[name as string] ? `${String(name)}: ${message}` : `${String(name)} is not set`,
  );
  throw new TercetError('invalid_settings', `The settings are not usable.\n  ${faults.join('\n  ')}`);
}
