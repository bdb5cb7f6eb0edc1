// One wallet's update, from its changed addresses to one commit.
import { unavailable } from '../../../electrum/errors.ts';
import { statusOf } from '../../../electrum/hashes.ts';
import { lockAccount } from '../../accounts/lock.ts';
import type { Trx } from '../../infra/database.ts';
import { walletById, type WalletRow } from '../../wallets/queries.ts';
import type { AddressRow } from '../rows.ts';
import { gatherEvidence, isWhole } from './evidence.ts';
import type { Term } from './headers.ts';
import type { AddressQueue } from './queue.ts';
import { reconcile, type WalletChange } from './reconcile.ts';
import { saveOutcome } from './save.ts';
import { readSlice } from './slice.ts';
import { survey, type Sighting } from './survey.ts';

/** Runs in the ledger's transaction, under the account lock, after the ledger's own writes. */
export type OnWalletChange = (trx: Trx, wallet: WalletRow, changes: WalletChange[]) => Promise<unknown>;

export interface Pass extends Term {
  queue: AddressQueue;
  onWalletChange: OnWalletChange;
  /** Addresses to which the server refused a subscription. */
  unsubscribed: Set<string>;
  tipHeight: number;
  /** The connection on which the tip was read. */
  generation: number;
}

/** Gives whether work is left over for another pass. */
export async function updateWallet(pass: Pass, walletId: string, changed: AddressRow[]): Promise<boolean> {
  const { ctx, client, lease, queue } = pass;
  const wallet = await walletById(ctx.db, walletId);
  const { sightings, isCutShort } = await survey(pass, queue, wallet, changed);
  const evidence = await gatherEvidence(pass, sightings, pass.tipHeight);
  if (client.generation !== pass.generation) throw unavailable('changed in the middle of an update');
  const slice = await readSlice(ctx.db, walletId, evidence);
  const outcome = reconcile(slice, { ...evidence, network: ctx.network, now: ctx.clock.now() });

  const verdicts = sightings.map((sighting) => {
    const listed = [...sighting.listed];
    const unreadable = !isWhole(sighting) || pass.unsubscribed.has(sighting.address.scripthash);
    const unfinished = listed.some((txid) => evidence.deferred.has(txid));
    const doubtful =
      unreadable ||
      listed.some((txid) => outcome.fallen.has(txid)) ||
      [...listed, ...sighting.held.keys()].some((txid) => evidence.unclear.has(txid));
    return { ...sighting, unreadable, unfinished, doubtful };
  });

  await lease.write(async (trx) => {
    await lockAccount(trx, wallet.account_id);
    if (outcome.rows.length > 0) await saveOutcome(trx, slice, outcome, evidence.downloaded);
    await saveStatuses(trx, verdicts);
    if (outcome.changes.length > 0)
      await pass.onWalletChange(trx, await walletById(trx, walletId), outcome.changes);
  });

  for (const { address, history, unreadable, unfinished, doubtful } of verdicts) {
    const { scripthash, branch, index } = address;
    if (unreadable && !address.unreadable)
      ctx.log.warn({ walletId, branch, index }, "An address's history cannot be read");
    if (queue.isResting(scripthash)) continue;
    if (doubtful) queue.postpone(scripthash);
    else queue.succeeded(scripthash);
    if (unfinished) queue.carryOver(scripthash, history!);
  }
  if (evidence.sawFalseProof) throw unavailable('sent a false Merkle proof');
  return isCutShort || evidence.deferred.size > 0;
}

type Verdict = Sighting & Record<'unreadable' | 'unfinished' | 'doubtful', boolean>;

/** An address that is still waiting its turn is written only once. */
function saveStatuses(trx: Trx, all: Verdict[]) {
  // Computed from the history that was taken in, which may be newer than the last notification.
  const statusIn = (v: Verdict) => (v.doubtful || v.unfinished ? 'stale' : statusOf(v.history!));
  const verdicts = all.filter(
    (v) => v.isNew || !v.unfinished || v.address.status !== 'stale' || v.unreadable !== v.address.unreadable,
  );
  return trx.raw(
    `update ledger_addresses a set status = v.status, unreadable = v.unreadable, is_new = is_new and not v.picked_up
     from unnest(?::text[], ?::text[], ?::boolean[], ?::boolean[]) as v (scripthash, status, unreadable, picked_up)
     where a.scripthash = v.scripthash`,
    [
      verdicts.map((v) => v.address.scripthash),
      verdicts.map(statusIn) as string[],
      verdicts.map((v) => v.unreadable),
      verdicts.map((v) => v.isNew),
    ],
  );
}
