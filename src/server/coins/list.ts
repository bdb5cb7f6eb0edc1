import type { ListedCoin } from '../../core/api/ledger.ts';
import { outpointKey } from '../../core/tx/ids.ts';
import type { Db } from '../infra/database.ts';
import { pageSize, seqCursor, toPage, type PageQuery } from '../infra/paging.ts';
import { labelsOf } from '../labels/queries.ts';
import { TIP_HEIGHT } from '../ledger/chain-state.ts';
import { findCoins } from '../ledger/coins.ts';
import type { CoinRow } from '../ledger/rows.ts';
import { coinsHeldBy, isUsable } from '../withdrawals/availability.ts';
import { openWithdrawals } from '../withdrawals/queries.ts';

type ListedRow = CoinRow & { seq: string; confirmations: number };

/** Newest first. */
export async function pageOfCoins(db: Db, walletId: string, query: PageQuery) {
  const before = seqCursor(query);
  const rows = (await db('ledger_coins')
    .select('*', db.raw(`greatest(${TIP_HEIGHT} - height + 1, (height is not null)::int) as confirmations`))
    .where({ wallet_id: walletId, spent_by: null })
    .where((older) => void (before !== undefined && older.where('seq', '<', before)))
    .orderBy('seq', 'desc')
    .limit(pageSize(query) + 1)) as ListedRow[];

  const usable = new Set((await findCoins(db, walletId, rows)).filter(isUsable).map(outpointKey));
  const held = coinsHeldBy(await openWithdrawals(db, walletId));
  const ofCoins = await labelsOf(db, walletId, 'output', rows.map(outpointKey));
  const ofAddresses = await labelsOf(
    db,
    walletId,
    'addr',
    rows.map(({ address }) => address),
  );
  const ofTransactions = await labelsOf(
    db,
    walletId,
    'tx',
    rows.map(({ txid }) => txid),
  );

  function present({ txid, vout, amount, address, branch, index, confirmations }: ListedRow): ListedCoin {
    const key = outpointKey({ txid, vout });
    return {
      ...{ txid, vout, address, branch, index, confirmations },
      amount: BigInt(amount),
      status: held.has(key) ? 'reserved' : usable.has(key) ? 'free' : 'confirming',
      frozen: ofCoins.get(key)?.spendable === false,
      label: ofCoins.get(key)?.label ?? null,
      sourceLabel: ofTransactions.get(txid)?.label ?? ofAddresses.get(address)?.label ?? null,
    };
  }
  return toPage(rows, query, (row) => row.seq, present);
}
