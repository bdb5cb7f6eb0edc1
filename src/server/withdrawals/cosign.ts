// From a first signature to signed bytes, inside one transaction under the account's lock.
import * as z from 'zod';
import type { Violation } from '../../core/api/policy.ts';
import { withdrawalReading } from '../../core/api/withdrawals.ts';
import { CHANGE } from '../../core/names.ts';
import { readPsbt, type Inspection } from '../../core/tx/inspect.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Apply } from '../actions/queries.ts';
import { schedule } from '../actions/schedule.ts';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';
import { watchThrough } from '../ledger/addresses.ts';
import { approverOf } from '../notices/audience.ts';
import { notifyRoutine } from '../notices/digest.ts';
import { notify } from '../notices/notify.ts';
import { paymentLines } from '../notices/wording.ts';
import { canWaitOut, decide, policyRefusal, type Grounds } from '../policy/decide.ts';
import { signCleared, takeSignatures } from '../signer/index.ts';
import { walletById, type WalletRow } from '../wallets/queries.ts';
import { examine } from './examine.ts';
import { readingOf } from './present.ts';
import { withdrawals, type WithdrawalRow } from './queries.ts';
import { endUnsigned, moveTo } from './states.ts';

export async function cosignWithdrawal(
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  row: WithdrawalRow,
  signedPsbt: string,
  grounds: Grounds,
): Promise<WithdrawalRow> {
  const wallet = await walletById(trx, row.wallet_id);
  // The stored PSBT is what was authorised. The one handed in gives nothing but signatures.
  const spender = { id: row.id, signer: row.signer, isClaim: grounds === 'claim' };
  const { inspection, replaces, displaces } = await examine(ctx, trx, wallet, readPsbt(row.psbt), spender);
  const first = await takeSignatures(inspection, signedPsbt, row.signer);

  const replacedFee = replaces && BigInt(replaces.reading.fee);
  const proposal = { account, wallet, inspection, grounds, replacedFee, tokenId: row.token_id };
  const { clearance, violations } = await decide(ctx, trx, proposal, first);
  if (!clearance) {
    if (!row.allow_wait || !canWaitOut(violations)) throw policyRefusal(violations);
    await askApproval(ctx, trx, account, wallet, row, inspection, violations);
    const reading = z.encode(withdrawalReading, readingOf(inspection, violations));
    return moveTo(ctx, trx, row, 'waiting', { reading, first_signed_psbt: signedPsbt, expires_at: null });
  }

  const { txid, raw } = await signCleared(ctx, trx, clearance);
  await endUnsigned(ctx, trx, displaces, 'cancelled');
  if (replaces)
    await withdrawals(trx).where({ id: replaces.id }).update({ replaced_by: row.id, due_at: null });
  const now = ctx.clock.now();
  const signed = await moveTo(ctx, trx, row, 'signed', {
    raw: Buffer.from(raw),
    signed_txid: txid,
    txid,
    counted: `${clearance.counted}`,
    signed_at: now,
    due_at: now,
    reading: z.encode(withdrawalReading, readingOf(inspection, [])),
    replaces: replaces?.id ?? null,
    first_signed_psbt: null,
    expires_at: null,
  });
  await watchThrough(ctx, trx, wallet, CHANGE, Math.max(0, ...row.change_indexes));
  ctx.jobs.wakeAfter(trx, 'broadcast');

  const what = replaces ? 'A replacement of an earlier withdrawal' : 'A withdrawal';
  const text = `${what} from the wallet "${wallet.name}" was signed:\n${paymentLines(inspection)}`;
  const tell = grounds === 'limits' ? notifyRoutine : notify;
  await tell(ctx, trx, account, { wallet, subject: 'a withdrawal was sent', text });
  return signed;
}

function askApproval(
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  wallet: WalletRow,
  row: WithdrawalRow,
  inspection: Inspection,
  violations: Violation[],
) {
  return schedule(ctx, trx, account, {
    id: row.id,
    kind: 'withdrawal',
    wallet,
    waitHours: wallet.wait_hours,
    summary: `Send a withdrawal from the wallet "${wallet.name}". ${violations.map(({ message }) => message).join(' ')}`,
    payment: readingOf(inspection, violations),
    approver: approverOf(account, wallet),
  });
}

export const applyWithdrawal: Apply<unknown> = async (ctx, trx, account, action) => {
  const row = (await withdrawals(trx).where({ id: action.id, status: 'waiting' }).first())!;
  await cosignWithdrawal(ctx, trx, account, row, row.first_signed_psbt!, 'approval');
};
