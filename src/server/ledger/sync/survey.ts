// Step 1 of a wallet's update: what the server says of its changed addresses, beside what the ledger holds.
import { CHANGE, RECEIVE } from '../../../core/names.ts';
import { ignoreRefusal, isStall } from '../../../electrum/errors.ts';
import type { History } from '../../../electrum/replies.ts';
import { lockAccount } from '../../accounts/lock.ts';
import type { Db } from '../../infra/database.ts';
import { prepared } from '../../infra/prepared.ts';
import type { WalletRow } from '../../wallets/queries.ts';
import { highestWatched, LOOK_AHEAD, watchThrough } from '../addresses.ts';
import { select, type AddressRow, type TransactionRow } from '../rows.ts';
import type { Term } from './headers.ts';
import type { AddressQueue } from './queue.ts';

/** While a scan keeps finding payments it looks further ahead each time, to save round trips. */
const LONGEST_STRIDE = 320;
/** Past this, added addresses are left to the next update, so that other wallets get their turn. */
const MAX_SIGHTINGS = 2500;

export type Held = Pick<TransactionRow, 'txid' | 'height' | 'orphaned' | 'was_mined' | 'seen_at'>;

export interface Sighting {
  address: AddressRow;
  /** `undefined` when the server would not give it. */
  history: History | undefined;
  listed: Set<string>;
  /** The survey itself added the address, and subscribed to it. */
  isNew: boolean;
  /** The ledger's transactions that pay this address or spend from it. */
  held: Map<string, Held>;
}

export const isProved = (held: Pick<Held, 'height' | 'orphaned'>) => held.height !== null && !held.orphaned;

/** A refusal gives `undefined`. A request that costs the connection is blamed on the address. */
export const askAbout = <Answer>(queue: AddressQueue, scripthash: string, request: Promise<Answer>) =>
  request.catch((error: unknown) => {
    if (isStall(error)) queue.postpone(scripthash, true);
    return ignoreRefusal(error);
  });

export async function survey(term: Term, queue: AddressQueue, wallet: WalletRow, changed: AddressRow[]) {
  const { ctx, client } = term;
  const sightings = new Map<string, Sighting>();

  async function historyOf({ scripthash }: AddressRow, isNew: boolean) {
    const carried = queue.takeHistory(scripthash);
    if (carried) return carried;
    if (queue.isResting(scripthash)) return undefined;
    const status = isNew ? await askAbout(queue, scripthash, client.subscribe(scripthash)) : 'known';
    if (status === undefined) return undefined;
    return status === null ? [] : askAbout(queue, scripthash, client.history(scripthash));
  }

  async function look(addresses: AddressRow[], isNew = false): Promise<Sighting[]> {
    const unseen = addresses.filter((address) => !sightings.has(address.scripthash));
    const [histories, held] = await Promise.all([
      Promise.all(unseen.map((address) => historyOf(address, isNew))),
      heldAt(ctx.db, isNew ? [] : unseen),
    ]);
    return unseen.map((address, i) => {
      const history = histories[i];
      const listed = new Set(history?.map((entry) => entry.txid));
      const sighting = { address, history, listed, isNew, held: held.get(address.scripthash) ?? new Map() };
      sightings.set(address.scripthash, sighting);
      return sighting;
    });
  }

  const orphans = await prepared<Held>(
    ctx.db,
    'select txid from ledger_transactions where wallet_id = :walletId and orphaned',
    { walletId: wallet.id },
  );
  let latest = await look([...changed, ...(await addressesOf(ctx.db, wallet.id, orphans))]);

  let isCutShort = false;
  for (let stride = 0; latest.length > 0; stride = Math.min(2 * stride + LOOK_AHEAD, LONGEST_STRIDE)) {
    // A transaction that one address no longer lists is judged by all of its addresses together.
    const missing = latest.flatMap(({ held, listed }) =>
      [...held.values()].filter((tx) => !isProved(tx) && !listed.has(tx.txid)),
    );
    const witnesses = await addressesOf(ctx.db, wallet.id, missing);
    const ahead = await lookAhead(term, wallet, latest, stride);
    isCutShort ||= ahead.length > 0 && sightings.size >= MAX_SIGHTINGS;
    latest = (await Promise.all([look(isCutShort ? [] : ahead, true), look(witnesses)])).flat();
  }
  return { sightings: [...sightings.values()], isCutShort };
}

/** Starts watching further out on each branch where a used address is near the end of those watched. */
async function lookAhead({ ctx, lease }: Term, wallet: WalletRow, sightings: Sighting[], stride: number) {
  const added: AddressRow[] = [];
  for (const branch of [RECEIVE, CHANGE] as const) {
    const used = sightings
      .filter(({ address, history }) => address.branch === branch && history?.length)
      .reduce((highest, { address }) => Math.max(highest, address.index), -1);
    if (used < 0 || used + LOOK_AHEAD <= (await highestWatched(ctx.db, wallet.id, branch))) continue;
    await lease.write(async (trx) => {
      await lockAccount(trx, wallet.account_id);
      added.push(...(await watchThrough(ctx, trx, wallet, branch, used + stride)));
    });
  }
  return added;
}

async function heldAt(db: Db, addresses: AddressRow[]): Promise<Map<string, Map<string, Held>>> {
  const held = new Map(addresses.map(({ scripthash }) => [scripthash, new Map<string, Held>()]));
  if (addresses.length === 0) return held;
  const rows = await select<Held & { scripthash: string }>(
    db,
    `select a.scripthash, t.txid, t.height, t.orphaned, t.was_mined, t.seen_at
     from ledger_addresses a
     join ledger_coins c using (wallet_id, branch, index)
     cross join lateral (values (c.txid), (c.spent_by)) as touching (txid)
     cross join lateral (
       select * from ledger_transactions where wallet_id = c.wallet_id and txid = touching.txid offset 0) t
     where a.scripthash = any(?)`,
    [[...held.keys()]],
  );
  for (const row of rows) held.get(row.scripthash)!.set(row.txid, row);
  return held;
}

async function addressesOf(db: Db, walletId: string, transactions: Held[]): Promise<AddressRow[]> {
  if (transactions.length === 0) return [];
  return select<AddressRow>(
    db,
    `select * from ledger_addresses where wallet_id = :walletId and (branch, index) in (
       select branch, index from ledger_coins where wallet_id = :walletId and txid = any(:txids)
       union
       select branch, index from ledger_spends s join ledger_coins c using (wallet_id, txid, vout)
       where wallet_id = :walletId and s.spender = any(:txids))`,
    { walletId, txids: transactions.map((tx) => tx.txid) },
  );
}
