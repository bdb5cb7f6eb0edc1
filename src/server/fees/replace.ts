// Speeding up and taking back. What is built here is then examined like anybody else's replacement.
import { toSatPerKvb } from '../../core/amounts.ts';
import type { AtRate } from '../../core/api/fees.ts';
import { TercetError } from '../../core/errors.ts';
import { parseRecipient } from '../../core/recipients.ts';
import { leastReplacementFee, rateReaching } from '../../core/tx/fee-bump.ts';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';
import { chainState } from '../ledger/chain-state.ts';
import { findCoins } from '../ledger/coins.ts';
import { descriptorOf } from '../wallets/queries.ts';
import { psbtFor } from '../withdrawals/build.ts';
import { draftWithdrawal, type Requester } from '../withdrawals/draft.ts';
import { IN_FLIGHT, openWithdrawals, type WithdrawalRow } from '../withdrawals/queries.ts';
import { planWithTopUp } from './top-up.ts';

function checkReplaceable({ status, replaced_by, raw }: WithdrawalRow) {
  const refuse = (why: string, details = {}) =>
    new TercetError('wrong_state', why, { state: status, ...details });
  if (!IN_FLIGHT.includes(status)) {
    throw refuse(
      `This withdrawal is ${status}${raw ? ', so nothing can replace it' : ', and has not been sent'}.`,
    );
  }
  if (replaced_by) {
    throw refuse('This withdrawal has a replacement already. Replace that one.', { replacedBy: replaced_by });
  }
}

export async function draftReplacement(
  ctx: Context,
  trx: Trx,
  requester: Requester,
  original: WithdrawalRow,
  { feeRate, signer = original.signer, allowWait, pays }: AtRate & { pays: boolean },
) {
  checkReplaceable(original);
  const { wallet } = requester;
  const { reading } = original;
  const kept = await findCoins(trx, wallet.id, reading.coins);
  if (kept.length < (pays ? reading.coins.length : 1)) {
    throw new TercetError('input_unconfirmed', 'The network has dropped a coin that this withdrawal spends.');
  }

  const open = await openWithdrawals(trx, wallet.id);
  const plan = await planWithTopUp(trx, wallet.id, open, {
    descriptor: descriptorOf(ctx, wallet),
    satPerKvb: toSatPerKvb(feeRate),
    kept,
    recipients: (pays ? reading.recipients : []).map(({ address, amount }) => ({
      script: parseRecipient(address, ctx.network).script,
      amount: BigInt(amount),
    })),
  });
  const { minSatPerKvb } = await chainState(trx);
  const least = leastReplacementFee(
    { fee: BigInt(reading.fee), vsize: original.vsize },
    plan.vsize,
    minSatPerKvb,
  );
  if (plan.fee < least) {
    const leastFeeRate = rateReaching(least, plan.vsize);
    const message = `To replace the original, the fee rate must be at least ${leastFeeRate} sat/vB.`;
    throw new TercetError('fee_too_low', message, { leastFeeRate });
  }
  // Only one of the two can confirm, so they share a change address.
  const psbt = await psbtFor(ctx, trx, wallet, plan, open, original.change_indexes[0]);
  return draftWithdrawal(ctx, trx, requester, { psbt, signer, allowWait });
}
