import type { Knex } from 'knex';
import { TercetError } from '../../core/errors.ts';

export interface PageQuery {
  cursor?: string;
  limit?: number;
}

export const pageSize = (query: PageQuery) => query.limit ?? 50;

/**
 * SQL that names the first `:limit` rows. Planned apart from what is then looked up for each, and with a limit
 * that the planner cannot see, it walks the index even when a large wallet is taken for a small one.
 */
export const withPage = (name: string, table: string, condition: string, order: string) =>
  `with ${name} as materialized (
     select * from ${table} where ${condition} order by ${order} limit (select cast(:limit as int)))`;

export const badCursor = () =>
  new TercetError('invalid_request', 'cursor: pass back the `nextCursor` of the page before.');

/** Reads a cursor that is a row's sequence number. */
export function seqCursor({ cursor }: PageQuery): string | undefined {
  if (cursor === undefined || /^\d{1,18}$/.test(cursor)) return cursor;
  throw badCursor();
}

/** `rows` is fetched with one row more than the page holds, which tells whether another page follows. */
export function toPage<Row, Item>(
  rows: Row[],
  query: PageQuery,
  cursorOf: (row: Row) => string,
  present: (row: Row) => Item,
) {
  const shown = rows.slice(0, pageSize(query));
  return {
    items: shown.map(present),
    nextCursor: rows.length > shown.length ? cursorOf(shown.at(-1)!) : null,
  };
}

/** Newest first. */
export async function pageBySeq<Row extends { seq: string }, Item>(
  rows: Knex.QueryBuilder,
  query: PageQuery,
  present: (row: Row) => Item,
) {
  const before = seqCursor(query);
  if (before) rows.where('seq', '<', before);
  const found: Row[] = await rows.orderBy('seq', 'desc').limit(pageSize(query) + 1);
  return toPage(found, query, (row) => row.seq, present);
}
