import { existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import type { Knex } from 'knex';
import { TercetError } from '../../core/errors.ts';
import { GAP } from '../../core/limits.ts';
import { ElectrumClient } from '../../electrum/client.ts';
import { migrate } from '../../server/infra/database.ts';
import { recordBackup } from '../../server/operator/backups.ts';
import { makeSafe } from '../../server/operator/restore.ts';
import { contextOf, SERVING } from '../connect.ts';
import { isInteractive, say } from '../terminal.ts';
import { readSetting, readSettings } from '../settings.ts';
import { runPostgresTool } from './postgres-tools.ts';
import { counted, tell, withDatabase, withMigrated } from './session.ts';

const refuse = (why: string) => new TercetError('invalid_request', why);

const dumpTo = (output: number) =>
  runPostgresTool(
    'pg_dump',
    readSetting('DATABASE_URL'),
    ['--format=custom', '--exclude-table-data=fit_to_serve'],
    {
      output,
    },
  );

/** The name is taken only by a whole dump. */
async function dumpToFile(path: string) {
  if (existsSync(path)) throw refuse(`${path} exists already, and a backup never replaces another.`);
  const partial = `${path}.${process.pid}.partial`;
  const file = await open(partial, 'wx', 0o600);
  try {
    await dumpTo(file.fd);
    await file.sync();
    await rename(partial, path);
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
}

export const backup = (path: string) =>
  withMigrated(async (db) => {
    if (path === '-' && process.stdout.isTTY) throw refuse('Send the dump to a file, not to the terminal.');
    await recordBackup(db, () => (path === '-' ? dumpTo(1) : dumpToFile(path)));
    say('The backup is complete. Keep it off this machine, and apart from the master key.');
  });

async function load(db: Knex, path: string) {
  if (await db('pg_tables').whereRaw('schemaname = current_schema()').first()) {
    throw refuse(
      'The database is not empty. Point DATABASE_URL at a new one, and keep this one until all is well.',
    );
  }
  const file = path === '-' ? undefined : await open(path);
  await runPostgresTool('pg_restore', readSetting('DATABASE_URL'), ['--single-transaction'], {
    input: file?.fd ?? 0,
  }).finally(() => file?.close());
}

export async function restore(path: string | undefined, options: { inPlace?: true; skip: string }) {
  if (Boolean(path) === Boolean(options.inPlace))
    throw refuse('Name a dump, or give --in-place, and not both.');
  if (path === '-' && isInteractive()) throw refuse('Send the dump to standard input, or name its file.');
  const skip = Number(options.skip);
  if (!/^\d+$/.test(options.skip) || skip >= GAP) throw refuse(`--skip is a whole number below ${GAP}.`);
  const settings = readSettings();
  const { ELECTRUM_URL: electrumUrls, TERCET_NETWORK: network } = settings;
  const probe = new ElectrumClient({ urls: electrumUrls, network });
  await probe.connect().finally(() => probe.close());

  await withDatabase(async (db) => {
    if (
      await db('pg_stat_activity')
        .where({ application_name: SERVING })
        .whereRaw('datname = current_database()')
        .first()
    ) {
      throw refuse('An instance is running on this database. Stop every one first.');
    }
    if (path) await load(db, path);
    if (!(await db.schema.hasTable('installation'))) throw refuse("The database holds no copy of Tercet's.");
    say('Scanning the chain. If this fails, mend the cause and run: tercet restore --in-place');
    await migrate(db);
    const { accounts, wallets, found } = await makeSafe(contextOf(settings, db), { electrumUrls, skip });
    tell(`Froze ${counted(accounts, 'account')}, with no session, token, webhook or waiting request left.`);
    tell(`Scanned ${counted(wallets, 'wallet')}, and found ${counted(found, 'newer transaction')}.`);
    tell('Start the service, which mails every owner, and make a new backup.');
  });
}
