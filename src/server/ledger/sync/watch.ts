// One term as the watcher: a connection, its subscriptions, and the passes that bring the ledger up to date.
import { TercetError } from '../../../core/errors.ts';
import { ElectrumClient } from '../../../electrum/client.ts';
import { unavailable } from '../../../electrum/errors.ts';
import type { Status, Tip } from '../../../electrum/replies.ts';
import type { Context } from '../../context.ts';
import { startLoop } from '../../infra/loop.ts';
import { select, type AddressRow } from '../rows.ts';
import { readFees } from './fees.ts';
import { followTip } from './headers.ts';
import type { Lease } from './lease.ts';
import { WORK_RULES } from './proofs.ts';
import { AddressQueue } from './queue.ts';
import { askAbout } from './survey.ts';
import { updateWallet, type OnWalletChange, type Pass } from './update-wallet.ts';

/** How soon addresses that another instance added are noticed. */
const POLL_MS = 500;
/** How often a quiet server is asked for its tip and fees, which is how old `syncedAt` normally gets. */
const HEARTBEAT_MS = 30_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 10_000;
const ADDRESSES_AT_ONCE = 5000;
const WALLETS_AT_ONCE = 16;

export interface LedgerOptions {
  electrumUrls: string[];
  onWalletChange: OnWalletChange;
  /** For each request to a server. */
  timeoutMs?: number;
}

export function startWatch(
  ctx: Context,
  lease: Lease,
  { electrumUrls, onWalletChange, timeoutMs }: LedgerOptions,
) {
  const queue = new AddressQueue();
  let tip: Tip | undefined;
  let followed: { tip: Tip; height: number; generation: number } | undefined;
  let generation = 0;
  let loaded = false;
  let stopped = false;
  let heartbeatAt = 0;
  let retryAt = 0;
  let retryMs = FIRST_RETRY_MS;
  let lastFault: string | undefined;

  const client = new ElectrumClient({
    urls: electrumUrls,
    network: ctx.network,
    timeoutMs,
    onTip(latest) {
      tip = latest;
      loop.wake();
    },
    onStatus(scripthash, status) {
      queue.add(scripthash, status);
      loop.wake();
    },
  });

  /** Queues every address at the start of the term, and later those that any instance has added. */
  async function pickUpAddresses() {
    const rows = await select<{ scripthash: string; is_new: boolean }>(
      ctx.db,
      `select scripthash, is_new from ledger_addresses ${loaded ? 'where is_new' : ''}`,
    );
    loaded = true;
    for (const { scripthash } of rows) queue.restore(scripthash);
    const added = rows.filter((row) => row.is_new).map((row) => row.scripthash);
    if (added.length === 0) return;
    await lease.write((trx) =>
      trx.raw('update ledger_addresses set is_new = false where scripthash = any(?)', [added]),
    );
  }

  /** A server announces a block before what is in it, so the likeliest addresses are asked about at once. */
  async function queuePending() {
    const rows = await select<{ scripthash: string }>(
      ctx.db,
      `select scripthash from ledger_addresses where (wallet_id, branch, index) in (
         select wallet_id, branch, index from ledger_transactions join ledger_coins using (wallet_id, txid)
         where status = 'pending'
         union
         select t.wallet_id, branch, index from ledger_transactions t
         join ledger_spends s on s.spender = t.txid
         join ledger_coins c on (c.wallet_id, c.txid, c.vout) = (t.wallet_id, s.txid, s.vout)
         where status = 'pending')`,
    );
    for (const { scripthash } of rows) queue.restore(scripthash);
  }

  /** The taken addresses whose status is not the stored one, by wallet, and the wallets that a reorg has hit. */
  async function findChanged(taken: Map<string, Status | undefined>) {
    const orphaned = await select<{ wallet_id: string }>(
      ctx.db,
      'select distinct wallet_id from ledger_transactions where orphaned',
    );
    const changed = new Map(orphaned.map((row) => [row.wallet_id, [] as AddressRow[]]));
    const compare = async (address: AddressRow) => {
      const { scripthash, wallet_id } = address;
      let status = taken.get(scripthash);
      if (status === undefined) status = await askAbout(queue, scripthash, client.subscribe(scripthash));
      if (status === undefined) unsubscribed.add(scripthash);
      if (status === address.status) return queue.succeeded(scripthash);
      if (!changed.has(wallet_id)) changed.set(wallet_id, []);
      changed.get(wallet_id)!.push(address);
    };
    const unsubscribed = new Set<string>();
    const scripthashes = [...taken.keys()];
    for (let start = 0; start < scripthashes.length; start += ADDRESSES_AT_ONCE) {
      const some = scripthashes.slice(start, start + ADDRESSES_AT_ONCE);
      const addresses = await select<AddressRow>(
        ctx.db,
        'select * from ledger_addresses where scripthash = any(?)',
        [some],
      );
      await Promise.all(addresses.map(compare));
    }
    return { changed, unsubscribed };
  }

  /** One wallet's failure stops no other. Gives whether work is left over. */
  async function updateWallets(view: Pick<Pass, 'tipHeight' | 'generation'>): Promise<boolean> {
    const taken = queue.take();
    const { changed, unsubscribed } = await findChanged(taken).catch((error: unknown) => {
      // The statuses may be a lost connection's.
      for (const scripthash of taken.keys()) queue.restore(scripthash);
      throw error;
    });
    const pass: Pass = { ctx, client, lease, queue, onWalletChange, unsubscribed, ...view };
    const wallets = changed.entries();
    const errors: unknown[] = [];
    let unfinished = false;
    const worker = async () => {
      for (const [walletId, addresses] of wallets) {
        try {
          if (await updateWallet(pass, walletId, addresses)) unfinished = true;
        } catch (error) {
          for (const { scripthash } of addresses) queue.restore(scripthash);
          errors.push(error);
        }
      }
    };
    await Promise.all(Array.from({ length: WALLETS_AT_ONCE }, worker));
    if (errors.length > 0) throw errors[0];
    return unfinished;
  }

  async function sync() {
    const startedAt = ctx.clock.now();
    const [state] = await select<{ syncs_asked: string; syncs_done: string }>(
      ctx.db,
      'select syncs_asked, syncs_done from ledger_state',
    );
    await client.connect();
    generation = client.generation;
    const mustAsk =
      state!.syncs_asked !== state!.syncs_done ||
      followed?.generation !== generation ||
      performance.now() > heartbeatAt;
    let fees = {};
    if (mustAsk) {
      const before = tip;
      const [answer, latestFees] = await Promise.all([client.tip(), readFees(client)]);
      // A notification that came meanwhile is at least as new as the answer.
      if (tip === before) tip = answer;
      fees = latestFees;
    }

    const tipBefore = followed?.tip;
    do {
      if (tip !== followed?.tip) {
        const latest = tip!;
        if (latest.hash !== followed?.tip.hash) await queuePending();
        followed = { tip: latest, height: await followTip({ ctx, client, lease }, latest), generation };
        queue.onNewTip();
      }
      await pickUpAddresses();
    } while (await updateWallets({ tipHeight: followed!.height, generation }));

    if (client.generation !== generation) throw unavailable('changed in the middle of an update');
    if (ctx.clock.wallNow().getTime() - 1000 * tip!.time > WORK_RULES[ctx.network].longestQuietMs) {
      throw unavailable('has had no new block for hours');
    }
    if (followed!.tip === tipBefore) return;
    await lease.updateState({
      ...fees,
      connected: true,
      synced_at: startedAt,
      syncs_done: state!.syncs_asked,
    });
    if (mustAsk) heartbeatAt = performance.now() + HEARTBEAT_MS;
    lastFault = undefined;
    retryMs = FIRST_RETRY_MS;
  }

  const loop = startLoop(ctx.log, 'ledger', POLL_MS, async () => {
    if (performance.now() < retryAt) return;
    try {
      await sync();
    } catch (error) {
      if (stopped) return;
      heartbeatAt = 0;
      if (!(error instanceof TercetError) || !/^(chain_|wrong_network)/.test(error.code)) throw error;
      if (error.message !== lastFault) ctx.log.warn({ cause: error.message }, 'The chain cannot be followed');
      lastFault = error.message;
      retryAt = performance.now() + retryMs;
      retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
      // A server that the client has already left must not cost the next one its turn.
      if (client.generation === generation) client.failOver(error);
      await lease.updateState({ connected: false });
    }
  });

  return {
    wake: loop.wake,
    async stop() {
      stopped = true;
      client.close();
      await loop.stop();
    },
  };
}
