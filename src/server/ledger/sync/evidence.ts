// Step 2: the server's claims become hashed transactions, proved heights, and verdicts on what it no longer lists.
import { Transaction } from 'bitcoinjs-lib';
import { ignoreRefusal, isRefusal } from '../../../electrum/errors.ts';
import { DAY } from '../../infra/clock.ts';
import { rawTransactions } from '../coins.ts';
import { merkleRoots, type Term } from './headers.ts';
import { merkleRootOf } from './proofs.ts';
import type { Placement } from './reconcile.ts';
import { isProved, type Held, type Sighting } from './survey.ts';

// Bounds on one update. The rest, always the newer part, follows in the next.
const MAX_TRANSACTIONS = 2500;
const MAX_BYTES = 32_000_000;
const DOWNLOADS_AT_ONCE = 100;

const MEMPOOL_EXPIRY_MS = 14 * DAY;

export interface Evidence {
  placed: Map<string, Placement>;
  gone: Set<string>;
  /** Transactions that the ledger has no copy of yet. */
  downloaded: Map<string, Uint8Array>;
  /** Left for the next update, for lack of room in this one. */
  deferred: Set<string>;
  /** The server contradicts itself about these, as it may for a moment while the chain moves. */
  unclear: Set<string>;
  sawFalseProof: boolean;
}

/** A history that leaves out a proved transaction is cut short, as some servers do past a limit. */
export const isWhole = ({ history, held, listed }: Sighting) =>
  history !== undefined && [...held.values()].every((tx) => !isProved(tx) || listed.has(tx.txid));

export async function gatherEvidence(
  term: Term,
  sightings: Sighting[],
  tipHeight: number,
): Promise<Evidence> {
  const evidence: Evidence = {
    placed: new Map(),
    gone: new Set(),
    downloaded: new Map(),
    deferred: new Set(),
    unclear: new Set(),
    sawFalseProof: false,
  };
  const claims = new Map<string, number>();
  for (const { history, held } of sightings) {
    for (const { txid, height } of history ?? []) {
      const known = held.get(txid);
      const isNews = !known || known.orphaned || (known.height === null && height > 0);
      if (isNews) claims.set(txid, Math.max(height, claims.get(txid) ?? 0));
    }
  }
  await place(term, claims, tipHeight, evidence);
  await place(term, await judgeUnlisted(term, sightings, evidence), tipHeight, evidence);
  return evidence;
}

/** `claims` gives each transaction's height, 0 for the mempool. One whose height is not proved is unconfirmed. */
async function place(term: Term, claims: Map<string, number>, tipHeight: number, evidence: Evidence) {
  if (claims.size === 0) return;
  const { ctx, client } = term;
  const oldestFirst = [...claims].sort(([, a], [, b]) => (a || 2 ** 31) - (b || 2 ** 31));
  const batch = oldestFirst.slice(0, MAX_TRANSACTIONS);
  const stored = await rawTransactions(
    ctx.db,
    batch.map(([txid]) => txid),
  );
  const roots = await merkleRoots(
    term,
    [...new Set(batch.map(([, height]) => height))].filter((h) => h > 0 && h <= tipHeight),
  );
  let next = 0;
  let bytes = 0;

  async function placeOne(txid: string, height: number) {
    const raw = stored.get(txid);
    const [found, proof] = await Promise.all([
      raw ? { raw, tx: Transaction.fromBuffer(raw) } : client.transaction(txid).catch(ignoreRefusal),
      roots.has(height) ? client.merkleProof(txid, height).catch(ignoreRefusal) : undefined,
    ]);
    const proved = proof !== undefined && merkleRootOf(txid, proof) === roots.get(height);
    if (proof && !proved) evidence.sawFalseProof = true;
    if (!found || (height > 0 && !proved)) evidence.unclear.add(txid);
    if (!found) return;
    bytes += found.raw.length;
    if (!raw) evidence.downloaded.set(txid, found.raw);
    evidence.placed.set(txid, { tx: found.tx, height: proved ? height : null });
  }

  const worker = async () => {
    while (next < batch.length && bytes < MAX_BYTES) await placeOne(...batch[next++]!);
  };
  await Promise.all(Array.from({ length: DOWNLOADS_AT_ONCE }, worker));
  for (const [txid] of oldestFirst.slice(next)) evidence.deferred.add(txid);
}

/** Judges the unproved transactions that no address lists. Gives the orphans that may yet be at their height. */
async function judgeUnlisted({ ctx, client }: Term, sightings: Sighting[], evidence: Evidence) {
  const listed = new Set(sightings.flatMap((sighting) => [...sighting.listed]));
  const unlisted = new Map<string, { tx: Held; vouchedFor: boolean; mustWait: boolean }>();
  const isOutstanding = (txid: string) =>
    evidence.deferred.has(txid) || (evidence.unclear.has(txid) && !evidence.placed.has(txid));

  for (const sighting of sightings) {
    const whole = isWhole(sighting);
    // What has not been read yet may be the same payment under another txid.
    const incomplete = [...sighting.listed].some(isOutstanding);
    for (const tx of sighting.held.values()) {
      if (isProved(tx) || listed.has(tx.txid)) continue;
      const verdict = unlisted.get(tx.txid) ?? { tx, vouchedFor: false, mustWait: false };
      // An empty history alone proves nothing. But a node serves for ever a transaction that was once in a block.
      const expired = ctx.clock.now().getTime() - tx.seen_at.getTime() > MEMPOOL_EXPIRY_MS;
      verdict.vouchedFor ||= whole && (sighting.listed.size > 0 || tx.was_mined || expired);
      verdict.mustWait ||= incomplete;
      unlisted.set(tx.txid, verdict);
    }
  }

  const isForgotten = (txid: string) =>
    client.transaction(txid).then(
      () => false,
      (error: unknown) => {
        if (!isRefusal(error)) throw error;
        return error.details.reason === 'not_found';
      },
    );
  const orphans = new Map<string, number>();
  await Promise.all(
    [...unlisted.values()].map(async ({ tx, vouchedFor, mustWait }) => {
      if (!mustWait && (vouchedFor || (await isForgotten(tx.txid)))) return void evidence.gone.add(tx.txid);
      evidence.unclear.add(tx.txid);
      if (tx.orphaned) orphans.set(tx.txid, tx.height!);
    }),
  );
  return orphans;
}
