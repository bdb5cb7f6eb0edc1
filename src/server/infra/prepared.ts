import type { Knex } from 'knex';
import { sha256 } from './bearer-secrets.ts';
import type { Db } from './database.ts';

const names = new Map<string, string>();

/**
 * Runs a statement whose plan each connection keeps, since planning a short one costs more than running it.
 * Its text must be fixed, and one plan must suit wallets of every size. It must name its columns: a kept `*`
 * fails once a later version adds one, and instances are upgraded one at a time.
 */
export async function prepared<Row>(db: Db, sql: string, bindings: Knex.ValueDict = {}): Promise<Row[]> {
  if (!names.has(sql)) names.set(sql, sha256(sql).toString('base64url'));
  return (await db.raw<{ rows: Row[] }>(sql, bindings).options({ name: names.get(sql) })).rows;
}
