// Each filter has an index in the history's order, so a page costs the same however long the history is.
import type { listHistory } from '../../core/api/ledger.ts';
import type { QueryOf } from '../../core/api/route.ts';
import { TercetError } from '../../core/errors.ts';
import type { Context } from '../context.ts';
import { pageSize, toPage } from '../infra/paging.ts';
import { ENTRY_COLUMNS, toEntries, type EntryRow } from './entries.ts';
import { SEARCH_RESULTS, searchTerms } from './search.ts';

function readCursor(cursor: string) {
  const match = /^(\d{1,16})-(\d{1,18})$/.exec(cursor);
  if (match) return match.slice(1);
  throw new TercetError('invalid_request', 'cursor: pass back the `nextCursor` of the page before.');
}

export async function historyPage(ctx: Context, walletId: string, query: QueryOf<typeof listHistory>) {
  const { db } = ctx;
  const { search, direction, status, from, to, cursor } = query;
  const newestFirst = 'seen_at desc, seq desc';
  const chosen = db
    .from(search ? db.raw(SEARCH_RESULTS, await searchTerms(ctx, walletId, search)) : 'ledger_transactions')
    .where({ wallet_id: walletId })
    .orderByRaw(newestFirst)
    .limit(pageSize(query) + 1);
  if (direction) chosen.whereRaw('(amount < 0) = ?', [direction === 'out']);
  if (status) chosen.where({ status });
  if (from) chosen.where('seen_at', '>=', from);
  if (to) chosen.where('seen_at', '<', to);
  if (cursor !== undefined) {
    const position = "(timestamptz 'epoch' + ? * interval '1 microsecond', ?)";
    chosen.whereRaw(`(seen_at, seq) < ${position}`, readCursor(cursor));
  }
  const page = db.from(chosen.as('t')).select<EntryRow[]>(db.raw(ENTRY_COLUMNS)).orderByRaw(newestFirst);
  const rows = !search
    ? await page
    : await db.transaction(async (trx) => {
        // Postgres overrates a search's cost, and would spend far longer compiling it than running it.
        await trx.raw('set local jit = off');
        return page.transacting(trx);
      });
  const { items, nextCursor } = toPage(
    rows,
    query,
    (row) => row.cursor,
    (row) => row,
  );
  return { items: await toEntries(db, walletId, items), nextCursor };
}
