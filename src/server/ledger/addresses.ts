import type { Knex } from 'knex';
import { derive } from '../../core/descriptor.ts';
import { GAP, MAX_INDEX } from '../../core/limits.ts';
import type { Branch } from '../../core/names.ts';
import { scripthashOf } from '../../electrum/hashes.ts';
import type { Context } from '../context.ts';
import type { Db, Trx } from '../infra/database.ts';
import { descriptorOf, type WalletRow } from '../wallets/queries.ts';
import { insertAll, type AddressRow } from './rows.ts';

/** The gap that other wallets keep to, so that what they do with the same descriptor is seen here. */
export const LOOK_AHEAD = 20;

async function highestIndex(rows: Knex.QueryBuilder, walletId: string, branch: Branch): Promise<number> {
  const row = await rows.where({ wallet_id: walletId, branch }).max({ index: 'index' }).first();
  return (row?.index as number | null) ?? -1;
}

/** -1 when no address on the branch has been paid. */
export const highestPaid = (db: Db, walletId: string, branch: Branch) =>
  highestIndex(db('ledger_coins'), walletId, branch);

/**
 * The last index that a recovery scan is sure to reach. An unconfirmed payment does not move it: replacing one
 * again and again could otherwise walk the money out of reach.
 */
export async function endOfGap(db: Db, walletId: string, branch: Branch): Promise<number> {
  const confirmed = await highestIndex(db('ledger_coins').whereNotNull('height'), walletId, branch);
  return Math.min(confirmed + GAP, MAX_INDEX);
}

export const highestWatched = (db: Db, walletId: string, branch: Branch) =>
  highestIndex(db('ledger_addresses'), walletId, branch);

/** Watches 0..index and a look-ahead, and gives the addresses that this added. Needs the account lock. */
export async function watchThrough(
  ctx: Context,
  trx: Trx,
  wallet: WalletRow,
  branch: Branch,
  index: number,
): Promise<AddressRow[]> {
  const last = Math.min(index + LOOK_AHEAD, MAX_INDEX);
  const added: AddressRow[] = [];
  for (let next = (await highestWatched(trx, wallet.id, branch)) + 1; next <= last; next++) {
    const scripthash = scripthashOf(derive(descriptorOf(ctx, wallet), branch, next).script);
    added.push({ wallet_id: wallet.id, branch, index: next, scripthash, status: null, unreadable: false });
  }
  await insertAll(trx, 'ledger_addresses', added);
  return added;
}
