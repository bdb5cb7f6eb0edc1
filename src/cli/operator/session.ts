import type { Knex } from 'knex';
import { TercetError } from '../../core/errors.ts';
import type { Context } from '../../server/context.ts';
import { pendingMigrations } from '../../server/infra/database.ts';
import { claimInstallation } from '../../server/operator/start-checks.ts';
import { connectDatabase, contextOf } from '../connect.ts';
import { readSetting, readSettings } from '../settings.ts';

export const tell = (text: string) => void process.stdout.write(`${text}\n`);

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Needs no setting but DATABASE_URL. */
export async function withDatabase(work: (db: Knex) => Promise<void>) {
  const db = await connectDatabase(readSetting('DATABASE_URL'));
  await work(db).finally(() => db.destroy());
}

export const withMigrated = (work: (db: Knex) => Promise<void>) =>
  withDatabase(async (db) => {
    if ((await pendingMigrations(db)).length === 0) return work(db);
    throw new TercetError('not_migrated', 'The database is new or out of date. First run: tercet migrate');
  });

/** With the checks that an instance starts with. */
export function withContext(work: (ctx: Context) => Promise<void>) {
  const settings = readSettings();
  return withMigrated(async (db) => {
    const ctx = contextOf(settings, db);
    await claimInstallation(ctx);
    await work(ctx);
  });
}
