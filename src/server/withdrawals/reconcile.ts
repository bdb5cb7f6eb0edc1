// The ledger is the truth. Whenever it changes, each withdrawal's state is worked out from it afresh.
import type { WithdrawalStatus } from '../../core/api/withdrawals.ts';
import { outpointKey } from '../../core/tx/ids.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';
import { findCoins, findSpend } from '../ledger/coins.ts';
import type { WalletChange } from '../ledger/watcher.ts';
import { notify } from '../notices/notify.ts';
import { paymentLines } from '../notices/wording.ts';
import type { WalletRow } from '../wallets/queries.ts';
import { summarise } from './present.ts';
import { briefWithdrawals, IN_FLIGHT, OPEN, UNSIGNED, withdrawals, type BriefWithdrawal } from './queries.ts';
import { endUnsigned, moveTo } from './states.ts';

export async function reconcile(
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  wallet: WalletRow,
  changes: WalletChange[],
) {
  const changed = new Set(changes.map(({ intentId }) => intentId));
  // Only a step backwards can bring a replaced withdrawal back to life.
  const undone = changes.some(({ kind }) => kind === 'reversed' || kind === 'unconfirmed');
  const rows = await briefWithdrawals(trx, wallet.id)
    .whereRaw('(status = any(?) or (raw is not null and intent_id = any(?)))', [
      undone ? [...OPEN, 'replaced'] : OPEN,
      [...changed],
    ])
    .orderBy('seq');
  if (rows.length === 0) return;
  const coins = await findCoins(
    trx,
    wallet.id,
    rows.flatMap(({ reading }) => reading.coins),
  );
  const byOutpoint = new Map(coins.map((coin) => [outpointKey(coin), coin]));

  /** Whether the chain has made this transaction impossible. Parents come first in `rows`, so theirs is known. */
  async function isBeaten({ reading, intent_id }: BriefWithdrawal) {
    for (const input of reading.coins) {
      const coin = byOutpoint.get(outpointKey(input));
      if (coin?.spentBy?.confirmed && coin.spentBy.intentId !== intent_id) return true;
      if (!coin && (await isGoneForGood(trx, wallet.id, input.txid))) return true;
    }
    // One that only sped up a deposit pays nobody, so nothing is risked by giving it up once that has vanished.
    return (
      reading.recipients.length === 0 && !reading.coins.some((input) => byOutpoint.has(outpointKey(input)))
    );
  }

  for (const row of rows) {
    const spend =
      changed.has(row.intent_id) || row.status === 'replaced'
        ? await findSpend(trx, wallet.id, row.intent_id)
        : undefined;
    if (UNSIGNED.includes(row.status)) {
      if (spend?.confirmed || (await isBeaten(row))) await endUnsigned(ctx, trx, [row], 'cancelled');
    } else if (spend) {
      await settle(ctx, trx, row, spend.confirmed ? 'confirmed' : 'broadcast', spend.txid);
    } else if (await isBeaten(row)) {
      if (row.status === 'replaced') continue;
      await settle(ctx, trx, row, 'replaced');
      if (row.replaces) await revivePredecessor(ctx, trx, row);
      if (!row.replaced_by && !row.replaces && row.reading.recipients.length > 0)
        await tellNotPaid(ctx, trx, account, wallet, row);
    } else if (changed.has(row.intent_id) || row.status === 'replaced') {
      await settle(ctx, trx, row, 'signed', row.signed_txid!);
    }
  }
}

/** Our own change ceases to exist when its transaction lost to a rival, or was mined under another txid. */
async function isGoneForGood(trx: Trx, walletId: string, txid: string) {
  const [parent] = await briefWithdrawals(trx, walletId).where('signed_txid', txid).orderBy('seq', 'desc');
  return parent?.status === 'replaced' || (parent?.status === 'confirmed' && parent.txid !== txid);
}

/** A replacement can lose a coin that it added, which leaves what it replaced as the payment again. */
async function revivePredecessor(ctx: Context, trx: Trx, { id, replaces }: BriefWithdrawal) {
  await withdrawals(trx)
    .where({ id: replaces!, replaced_by: id })
    .whereIn('status', IN_FLIGHT)
    .update({ replaced_by: null, due_at: ctx.clock.now() });
}

async function settle(
  ctx: Context,
  trx: Trx,
  row: BriefWithdrawal,
  status: WithdrawalStatus,
  txid = row.txid,
) {
  const resend = (status === 'signed' || status === 'broadcast') && !row.replaced_by;
  // Seeing in the mempool what was just sent there is no reason to send it again before its time.
  if (resend && status === 'broadcast' && row.status === status && txid === row.txid) return;
  await moveTo(ctx, trx, row, status, {
    txid,
    due_at: resend ? ctx.clock.now() : null,
    broadcast_problem: null,
  });
  if (status === 'signed') ctx.jobs.wakeAfter(trx, 'broadcast');
}

function tellNotPaid(ctx: Context, trx: Trx, account: AccountRow, wallet: WalletRow, row: BriefWithdrawal) {
  return notify(ctx, trx, account, {
    wallet,
    subject: 'a withdrawal was not paid',
    text: `Another transaction took the place of this withdrawal from the wallet "${wallet.name}", so it will not be paid:\n${paymentLines(summarise(row))}`,
  });
}
