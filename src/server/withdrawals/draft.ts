import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Violation } from '../../core/api/policy.ts';
import { withdrawalReading, type WithdrawalRequest } from '../../core/api/withdrawals.ts';
import { TercetError } from '../../core/errors.ts';
import { readPsbt, type ParsedPsbt } from '../../core/tx/inspect.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import type { Caller } from '../http/caller.ts';
import { after, MINUTE } from '../infra/clock.ts';
import type { Trx } from '../infra/database.ts';
import { canWaitOut, policyRefusal, violationsOf } from '../policy/decide.ts';
import { unsignedPsbt } from '../signer/index.ts';
import type { WalletRow } from '../wallets/queries.ts';
import { buildPayment } from './build.ts';
import { examine, type Examination } from './examine.ts';
import { readingOf } from './present.ts';
import { OPEN, withdrawals, type WithdrawalRow } from './queries.ts';
import { expireDraftsOf, recordState } from './states.ts';

const DRAFT_LIFETIME = 15 * MINUTE;

/** Who asks for a withdrawal, and from which wallet; read under the account's lock. */
export interface Requester {
  caller: Caller;
  account: AccountRow;
  wallet: WalletRow;
}

const tokenOf = (caller: Caller) => (caller.kind === 'token' ? caller.tokenId : null);

async function prepare(ctx: Context, trx: Trx, { caller, wallet }: Requester, request: WithdrawalRequest) {
  if (request.signer === 'backup' && caller.kind === 'token') {
    throw new TercetError('session_required', 'The backup key signs only after a login and a second factor.');
  }
  await expireDraftsOf(ctx, trx, caller.accountId);
  return readPsbt('psbt' in request ? request.psbt : await buildPayment(ctx, trx, wallet, request));
}

async function judge(
  ctx: Context,
  trx: Trx,
  { caller, account, wallet }: Requester,
  psbt: ParsedPsbt,
  signer: WithdrawalRow['signer'],
) {
  const examination = await examine(ctx, trx, wallet, psbt, { signer });
  if (caller.kind === 'token' && examination.replaces?.token_id === null) {
    throw new TercetError('not_authorized', 'A token cannot replace a withdrawal that a person made.');
  }
  const violations = await violationsOf(ctx, trx, {
    account,
    wallet,
    inspection: examination.inspection,
    grounds: signer === 'backup' ? 'backup' : 'limits',
    replacedFee: examination.replaces && BigInt(examination.replaces.reading.fee),
    tokenId: tokenOf(caller),
  });
  return { examination, violations };
}

export async function previewWithdrawal(
  ctx: Context,
  trx: Trx,
  requester: Requester,
  request: WithdrawalRequest,
) {
  const psbt = await prepare(ctx, trx, requester, request);
  const { examination, violations } = await judge(ctx, trx, requester, psbt, request.signer ?? 'user');
  return readingOf(examination.inspection, violations);
}

export async function draftWithdrawal(
  ctx: Context,
  trx: Trx,
  requester: Requester,
  request: WithdrawalRequest,
) {
  const { signer = 'user', allowWait = false } = request;
  const psbt = await prepare(ctx, trx, requester, request);
  const repeated = await withdrawals(trx)
    .where({ wallet_id: requester.wallet.id, intent_id: psbt.intentId })
    .whereIn('status', [...OPEN, 'confirmed'])
    .whereRaw('(signer = ? or raw is not null)', [signer])
    .first();
  if (repeated) return repeated;

  const { examination, violations } = await judge(ctx, trx, requester, psbt, signer);
  if (violations.length > 0 && !(allowWait && canWaitOut(violations))) throw policyRefusal(violations);
  return insertDraft(ctx, trx, requester.wallet, examination, violations, {
    signer,
    allow_wait: allowWait,
    token_id: tokenOf(requester.caller),
  });
}

export async function insertDraft(
  ctx: Context,
  trx: Trx,
  wallet: WalletRow,
  { inspection, replaces }: Examination,
  violations: Violation[],
  columns: Pick<WithdrawalRow, 'signer' | 'allow_wait' | 'token_id'>,
): Promise<WithdrawalRow> {
  const now = ctx.clock.now();
  const [row] = await withdrawals(trx)
    .insert({
      ...columns,
      id: randomUUID(),
      account_id: wallet.account_id,
      wallet_id: wallet.id,
      status: 'draft',
      intent_id: inspection.intentId,
      psbt: await unsignedPsbt(inspection),
      reading: z.encode(withdrawalReading, readingOf(inspection, violations)),
      vsize: inspection.vsize,
      change_indexes: inspection.change.map(({ index }) => index),
      replaces: replaces?.id ?? null,
      created_at: now,
      expires_at: after(now, DRAFT_LIFETIME),
    })
    .returning('*');
  await recordState(ctx, trx, row!);
  return row!;
}
