import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { TercetError } from '../../core/errors.ts';

/** Runs a Postgres program between two file descriptors. The password stays out of its arguments. */
export async function runPostgresTool(
  tool: 'pg_dump' | 'pg_restore',
  databaseUrl: string,
  flags: string[],
  { input, output }: { input?: number; output?: number },
) {
  const [, start, inAuthority, rest] = /^([^/]*\/\/[^:@/]*)(?::([^/]*)(?=@))?(.*)$/s.exec(databaseUrl)!;
  const inQuery = /(?<=[?&])password=([^&]*)&?/.exec(rest!);
  const password = inQuery?.[1] ?? inAuthority;
  const url = start! + rest!.replace(inQuery?.[0] ?? '', '');
  const child = spawn(tool, [`--dbname=${url}`, '--no-password', '--no-owner', '--no-acl', ...flags], {
    env: { ...process.env, ...(password && { PGPASSWORD: decodeURIComponent(password) }) },
    stdio: [input ?? 'ignore', output ?? 'ignore', 'pipe'],
  });
  const [[code], said] = await Promise.all([once(child, 'close'), text(child.stderr!)]).catch(() => {
    throw new TercetError('tool_missing', `${tool} cannot be run. Install the Postgres client programs.`);
  });
  // Later lines can quote rows.
  if (code !== 0) throw new TercetError('tool_failed', said.split('\n')[0] || `${tool} was stopped.`);
}
