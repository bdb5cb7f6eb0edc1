import { sum } from '../../core/amounts.ts';
import { CHANGE } from '../../core/names.ts';
import { outpointKey, outpointOf } from '../../core/tx/ids.ts';
import type { Db } from '../infra/database.ts';
import { frozenCoins } from '../labels/queries.ts';
import { endOfGap, highestPaid } from '../ledger/addresses.ts';
import { findCoins, unspentCoins, type LedgerCoin } from '../ledger/coins.ts';
import { openWithdrawals, type BriefWithdrawal } from './queries.ts';

/** A stranger can take back an unconfirmed payment; our own change only we can. */
export const isUsable = (coin: Pick<LedgerCoin, 'mature' | 'confirmed' | 'ownChange'>) =>
  coin.mature && (coin.confirmed || coin.ownChange);

export const coinsHeldBy = (rows: BriefWithdrawal[]) =>
  new Set(rows.flatMap(({ reading }) => reading.coins.map(outpointKey)));

/** As `txid:vout`: the coins that are frozen, or held by one of `open`. */
export const coinsSetAside = async (db: Db, walletId: string, open: BriefWithdrawal[]) =>
  new Set([...coinsHeldBy(open), ...(await frozenCoins(db, walletId))]);

/** What the service may choose from by itself. */
export async function freeCoins(db: Db, walletId: string, open: BriefWithdrawal[]): Promise<LedgerCoin[]> {
  const aside = await coinsSetAside(db, walletId, open);
  return (await unspentCoins(db, walletId)).filter((coin) => isUsable(coin) && !aside.has(outpointKey(coin)));
}

/** The part of the usable balance that lies in these coins. */
export async function unspentAmount(db: Db, walletId: string, outpoints: Set<string>): Promise<bigint> {
  if (outpoints.size === 0) return 0n;
  const coins = await findCoins(db, walletId, [...outpoints].map(outpointOf));
  return sum(coins.filter((coin) => isUsable(coin) && !coin.spentBy).map(({ amount }) => amount));
}

export const withheldAmount = async (db: Db, walletId: string) =>
  unspentAmount(db, walletId, await coinsSetAside(db, walletId, await openWithdrawals(db, walletId)));

export const highestChangeIndex = (db: Db, walletId: string) => endOfGap(db, walletId, CHANGE);

/** The lowest one free. Indexes of abandoned drafts are reused, which keeps the gap small. */
export async function nextChangeIndex(db: Db, walletId: string, open: BriefWithdrawal[]): Promise<number> {
  const taken = new Set(open.flatMap((row) => row.change_indexes));
  let index = (await highestPaid(db, walletId, CHANGE)) + 1;
  while (taken.has(index)) index++;
  return index;
}
