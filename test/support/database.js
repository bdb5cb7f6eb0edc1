import { randomBytes } from 'node:crypto';
import pg from 'pg';

/** An empty database: on the Postgres that TEST_POSTGRES_URL names, or else embedded. */
export async function freshDatabase(serverUrl = process.env.TEST_POSTGRES_URL) {
  if (!serverUrl) {
    const { startEmbeddedDatabase } = await import('../../src/practice/database.ts');
    const { stop, ...database } = await startEmbeddedDatabase();
    return { ...database, drop: stop };
  }
  const name = `tercet_${randomBytes(8).toString('hex')}`;
  const administer = async (sql) => {
    const client = new pg.Client(serverUrl);
    await client.connect();
    await client.query(sql).finally(() => client.end());
  };
  await administer(`create database ${name}`);
  const url = new URL(name, serverUrl).href;
  return { url, poolSize: 20, drop: () => administer(`drop database if exists ${name} with (force)`) };
}
