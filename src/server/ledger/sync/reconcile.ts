// Step 4: old state + chain update = new state and changes. No I/O.
import type { Transaction } from 'bitcoinjs-lib';
import { sum } from '../../../core/amounts.ts';
import type { Path } from '../../../core/descriptor.ts';
import { RECEIVE, type NetworkName } from '../../../core/names.ts';
import { addressOf } from '../../../core/recipients.ts';
import { intentId, outpointKey, txidOf, type Outpoint } from '../../../core/tx/ids.ts';
import { scripthashOf } from '../../../electrum/hashes.ts';
import type { CoinRow, TransactionRow } from '../rows.ts';
import { isProved } from './survey.ts';

export interface Placement {
  tx: Transaction;
  /** Proved by a Merkle branch, or null. */
  height: number | null;
}

/** The part of a wallet's ledger that an update can touch. */
export interface Slice {
  walletId: string;
  /** The update's transactions, those that spend a coin that they spend, and the descendants of all these. */
  affected: Map<string, Transaction>;
  /** Rows and coins, by txid, of the affected transactions and of their parents. */
  rows: Map<string, TransactionRow>;
  coins: Map<string, CoinRow[]>;
  /** The wallet's addresses among the affected outputs, by scripthash. */
  paths: Map<string, Path>;
}

export interface WalletChange {
  txid: string;
  intentId: string;
  /** `seen` comes again if more of a known transaction turns out to be the wallet's. */
  kind: 'seen' | 'confirmed' | 'unconfirmed' | 'reversed';
  /** Net, fee included. */
  amount: bigint;
  spendsOurCoins: boolean;
  /** Its outputs on the receiving branch. */
  paid: { address: string; index: number; vout: number; amount: bigint }[];
}

export interface Outcome {
  /** The new row of each affected transaction that concerns the wallet, parents first. */
  rows: TransactionRow[];
  /** What the slice's coins have become, by outpoint. */
  coins: Map<string, CoinRow>;
  changes: WalletChange[];
  /** Affected transactions that cannot stand. */
  fallen: Set<string>;
}

interface Update {
  placed: Map<string, Placement>;
  gone: Set<string>;
  network: NetworkName;
  now: Date;
}

export const inputsOf = (tx: Transaction): Outpoint[] =>
  tx.isCoinbase() ? [] : tx.ins.map((input) => ({ txid: txidOf(input.hash), vout: input.index }));

export const isLive = (row?: TransactionRow) => row !== undefined && row.status !== 'reversed';

interface Candidate extends Placement {
  txid: string;
  inputs: Outpoint[];
  old?: TransactionRow;
  orphaned: boolean;
  /** Of two that spend one coin, the higher stands. */
  rank: number;
}

/** Takes every affected transaction out of the slice, then puts back whole those that can stand together. */
export function reconcile(slice: Slice, update: Update): Outcome {
  const candidates = parentsFirst(
    [...slice.affected].map(([txid, tx]) => toCandidate(txid, tx, slice, update)),
  );
  const fallen = findFallen(candidates, slice, update.gone);
  const coins = new Map<string, CoinRow>();
  const spenders = new Set<string | null>();
  for (const coin of [...slice.coins.values()].flat()) {
    spenders.add(coin.spent_by);
    if (slice.affected.has(coin.txid)) continue;
    const undone = coin.spent_by !== null && slice.affected.has(coin.spent_by);
    coins.set(outpointKey(coin), { ...coin, spent_by: undone ? null : coin.spent_by });
  }

  const rows: TransactionRow[] = [];
  const reversals: WalletChange[] = [];
  const changes: WalletChange[] = [];
  for (const candidate of candidates) {
    const { txid, old } = candidate;
    const applied = fallen.has(txid) ? undefined : apply(candidate, coins, slice, update);
    if (applied) {
      const { row, spent, received } = applied;
      rows.push(row);
      changes.push(...kindsOfChange(old, row).map((kind) => describe(kind, row, spent.length > 0, received)));
    } else if (old && isLive(old)) {
      rows.push({ ...old, status: 'reversed', height: null, orphaned: false });
      reversals.push(describe('reversed', old, spenders.has(txid), slice.coins.get(txid) ?? []));
    }
  }
  return { rows, coins, changes: [...reversals, ...changes], fallen };
}

function toCandidate(txid: string, tx: Transaction, slice: Slice, { placed }: Update): Candidate {
  const old = slice.rows.get(txid);
  const base = { txid, tx, old, inputs: inputsOf(tx), orphaned: false };
  // Only a reorg takes a proof away, whatever the server says now.
  if (old && isProved(old)) return { ...base, height: old.height, rank: 3 };
  const placement = placed.get(txid);
  if (!placement) return { ...base, height: old!.height, orphaned: old!.orphaned, rank: 0 };
  // In the mempool, the newcomer is the replacement.
  return { ...base, height: placement.height, rank: placement.height !== null ? 2 : isLive(old) ? 0 : 1 };
}

function parentsFirst(candidates: Candidate[]): Candidate[] {
  const position = (candidate: Candidate) => candidate.height ?? 2 ** 31;
  const unvisited = new Map(candidates.sort((a, b) => position(a) - position(b)).map((c) => [c.txid, c]));
  const ordered: Candidate[] = [];
  const visit = (txid: string) => {
    const candidate = unvisited.get(txid);
    if (!candidate) return;
    unvisited.delete(txid);
    for (const input of candidate.inputs) visit(input.txid);
    ordered.push(candidate);
  };
  for (const txid of unvisited.keys()) visit(txid);
  return ordered;
}

function findFallen(candidates: Candidate[], slice: Slice, gone: Set<string>): Set<string> {
  const fallen = new Set(gone);
  const taken = new Set<string>();
  for (const { txid, inputs } of candidates.toSorted((a, b) => b.rank - a.rank)) {
    const keys = inputs.map(outpointKey);
    if (new Set(keys).size < keys.length || keys.some((key) => taken.has(key))) fallen.add(txid);
    if (!fallen.has(txid)) for (const key of keys) taken.add(key);
  }
  const hasFallen = ({ txid }: Outpoint) =>
    slice.affected.has(txid) ? fallen.has(txid) : slice.rows.get(txid)?.status === 'reversed';
  for (const candidate of candidates) {
    if (!isProved(candidate) && candidate.inputs.some(hasFallen)) fallen.add(candidate.txid);
  }
  return fallen;
}

/** Spends its inputs and adds its outputs. Gives nothing for a transaction that does not concern the wallet. */
function apply(candidate: Candidate, coins: Map<string, CoinRow>, slice: Slice, { network, now }: Update) {
  const { txid, tx, inputs, height, orphaned, old } = candidate;
  const spent = inputs.flatMap((input) => coins.get(outpointKey(input)) ?? []);
  const allOurs = spent.length === tx.ins.length;
  const shared = { wallet_id: slice.walletId, txid, height, coinbase: tx.isCoinbase() };
  const ownChange = allOurs && spent.every((coin) => coin.height !== null || coin.own_change);
  const received: CoinRow[] = [];
  const payees: string[] = [];
  for (const [vout, { script, value }] of tx.outs.entries()) {
    const path = slice.paths.get(scripthashOf(script));
    const address = path || spent.length > 0 ? addressOf(script, network) : undefined;
    if (!address) continue;
    if (!path) payees.push(address);
    else
      received.push({
        ...shared,
        ...path,
        vout,
        amount: String(value),
        address,
        own_change: ownChange,
        spent_by: null,
      });
  }
  if (spent.length === 0 && received.length === 0) return undefined;

  for (const coin of spent) coin.spent_by = txid;
  for (const coin of received) coins.set(outpointKey(coin), coin);
  const total = (some: CoinRow[]) => sum(some.map((coin) => BigInt(coin.amount)));
  const fee = total(spent) - sum(tx.outs.map((output) => output.value));
  const row: TransactionRow = {
    ...shared,
    intent_id: old?.intent_id ?? intentId(tx),
    status: height === null ? 'pending' : 'confirmed',
    orphaned,
    was_mined: height !== null || (old?.was_mined ?? false),
    vsize: tx.virtualSize(),
    amount: String(total(received) - total(spent)),
    fee: allOurs && fee >= 0n ? String(fee) : null,
    addresses: [...new Set(spent.length > 0 ? payees : received.map((coin) => coin.address))],
    seen_at: old && isLive(old) ? old.seen_at : now,
  };
  return { row, spent, received };
}

function kindsOfChange(old: TransactionRow | undefined, row: TransactionRow): WalletChange['kind'][] {
  const kinds: WalletChange['kind'][] = [];
  if (!isLive(old) || old!.amount !== row.amount) kinds.push('seen');
  if (row.status === 'confirmed' && old?.status !== 'confirmed') kinds.push('confirmed');
  if (row.status === 'pending' && old?.status === 'confirmed') kinds.push('unconfirmed');
  return kinds;
}

const describe = (
  kind: WalletChange['kind'],
  row: TransactionRow,
  spendsOurCoins: boolean,
  received: CoinRow[],
): WalletChange => ({
  txid: row.txid,
  intentId: row.intent_id,
  kind,
  amount: BigInt(row.amount),
  spendsOurCoins,
  paid: received
    .filter((coin) => coin.branch === RECEIVE)
    .map(({ address, index, vout, amount }) => ({ address, index, vout, amount: BigInt(amount) })),
});
