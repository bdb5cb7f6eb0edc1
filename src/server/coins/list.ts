import type { ListedCoin } from '../../core/api/ledger.ts';
import { outpointKey } from '../../core/tx/ids.ts';
import type { Db } from '../infra/database.ts';
import { pageSize, seqCursor, toPage, type PageQuery } from '../infra/paging.ts';
import { labelsOf } from '../labels/queries.ts';
import { TIP_HEIGHT } from '../ledger/chain-state.ts';
import { IMMATURE } from '../ledger/coins.ts';
import { select, type CoinRow } from '../ledger/rows.ts';
import { coinsHeldBy, isUsable } from '../withdrawals/availability.ts';
import { openWithdrawals } from '../withdrawals/queries.ts';

type ListedRow = CoinRow & { seq: string; confirmations: number; mature: boolean };

/** Newest first. */
export async function pageOfCoins(db: Db, walletId: string, query: PageQuery) {
  const before = seqCursor(query);
  // A limit that the planner cannot see makes it walk the index, even when it takes a large wallet for a small one.
  const rows = await select<ListedRow>(
    db,
    `select *, greatest(${TIP_HEIGHT} - height + 1, (height is not null)::int) as confirmations,
       (${IMMATURE}) is false as mature
     from ledger_coins c
     where wallet_id = :walletId and spent_by is null ${before === undefined ? '' : 'and seq < :before'}
     order by seq desc limit (select cast(:limit as int))`,
    { walletId, before: before ?? null, limit: pageSize(query) + 1 },
  );

  const held = coinsHeldBy(await openWithdrawals(db, walletId));
  const refs = rows.flatMap((row) => [outpointKey(row), row.address, row.txid]);
  const notes = await labelsOf(db, walletId, ['output', 'addr', 'tx'], refs);

  function present(row: ListedRow): ListedCoin {
    const { txid, vout, amount, address, branch, index, confirmations, mature } = row;
    const usable = isUsable({ mature, confirmed: row.height !== null, ownChange: row.own_change });
    const key = outpointKey({ txid, vout });
    return {
      ...{ txid, vout, address, branch, index, confirmations },
      amount: BigInt(amount),
      status: held.has(key) ? 'reserved' : usable ? 'free' : 'confirming',
      frozen: notes.get(key)?.spendable === false,
      label: notes.get(key)?.label ?? null,
      sourceLabel: notes.get(txid)?.label ?? notes.get(address)?.label ?? null,
    };
  }
  return toPage(rows, query, (row) => row.seq, present);
}
