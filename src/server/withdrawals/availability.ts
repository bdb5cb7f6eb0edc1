import { sum } from '../../core/amounts.ts';
import { GAP, MAX_INDEX } from '../../core/limits.ts';
import { CHANGE } from '../../core/names.ts';
import { outpointKey } from '../../core/tx/ids.ts';
import type { Db } from '../infra/database.ts';
import { highestPaid } from '../ledger/addresses.ts';
import { findCoins, type LedgerCoin } from '../ledger/coins.ts';
import { openWithdrawals, type BriefWithdrawal } from './queries.ts';

/** A stranger can take back an unconfirmed payment; our own change only we can. */
export const isUsable = (coin: LedgerCoin) => coin.mature && (coin.confirmed || coin.ownChange);

export const coinsHeldBy = (rows: BriefWithdrawal[]) =>
  new Set(rows.flatMap(({ reading }) => reading.coins.map(outpointKey)));

/** The part of the usable balance that open withdrawals hold. */
export async function withheldAmount(db: Db, walletId: string): Promise<bigint> {
  const held = (await openWithdrawals(db, walletId)).flatMap(({ reading }) => reading.coins);
  if (held.length === 0) return 0n;
  const once = [...new Map(held.map((coin) => [outpointKey(coin), coin])).values()];
  const coins = await findCoins(db, walletId, once);
  return sum(coins.filter((coin) => isUsable(coin) && !coin.spentBy).map(({ amount }) => amount));
}

export const highestChangeIndex = async (db: Db, walletId: string) =>
  Math.min((await highestPaid(db, walletId, CHANGE)) + GAP, MAX_INDEX);

/** The lowest one free. Indexes of abandoned drafts are reused, which keeps the gap small. */
export async function nextChangeIndex(db: Db, walletId: string, open: BriefWithdrawal[]): Promise<number> {
  const taken = new Set(open.flatMap((row) => row.change_indexes));
  let index = (await highestPaid(db, walletId, CHANGE)) + 1;
  while (taken.has(index)) index++;
  return index;
}
