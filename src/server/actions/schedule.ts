// Everything that could hurt the owner goes through here: announce, wait, let a link cancel, then apply.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { actionPayment, type Action, type ActionKind } from '../../core/api/actions.ts';
import { duration } from '../../core/duration.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import { recordEvent } from '../events/record.ts';
import type { Trx } from '../infra/database.ts';
import { deleteSecret, storeSecret } from '../infra/secrets.ts';
import { notify } from '../notices/notify.ts';
import { paymentLines, type PaymentFacts } from '../notices/wording.ts';
import type { WalletRow } from '../wallets/queries.ts';
import { accountWaitHours, actionSecret, pendingActions, presentAction, type ActionRow } from './queries.ts';

interface NewAction {
  id?: string;
  kind: ActionKind;
  /** What will happen, as one sentence. */
  summary: string;
  wallet?: WalletRow;
  /** Default: the account's. */
  waitHours?: number;
  payload?: object;
  /** Kept under the master key until the action ends. */
  secret?: Uint8Array;
  payment?: PaymentFacts;
  /** Who must also approve it. */
  approver?: string;
  firm?: boolean;
}

export async function schedule(
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  action: NewAction,
): Promise<Action> {
  const { id = randomUUID(), kind, summary, wallet, payment, approver, firm = false } = action;
  const waitHours = action.waitHours ?? (await accountWaitHours(trx, account.id));
  const [row] = await trx('actions')
    .insert({
      id,
      account_id: account.id,
      wallet_id: wallet?.id ?? null,
      kind,
      summary,
      payload: { ...action.payload, payment: payment && z.encode(actionPayment, payment) },
      status: 'pending',
      wait_hours: waitHours,
      needs_approval: approver !== undefined,
      firm,
      created_at: ctx.clock.now(),
    })
    .returning<ActionRow[]>('*');
  if (action.secret) await storeSecret(ctx, trx, actionSecret(id), action.secret);
  await auditAction(ctx, trx, row!, 'requested');

  const when = `This happens ${duration(waitHours)} after this mail${approver ? `, if ${approver} approves it` : ''}.`;
  const howToStop = firm ? ' To cancel it, log in and give a second factor.' : '';
  await notify(ctx, trx, account, {
    wallet,
    subject: payment ? 'a payment is waiting' : 'a security change is waiting',
    text: [`Requested: ${summary}`, payment && paymentLines(payment), when + howToStop]
      .filter(Boolean)
      .join('\n\n'),
    action: { id, cancellable: !firm, approver },
  });
  return presentAction(row!);
}

export function auditAction(ctx: Context, trx: Trx, action: ActionRow, outcome: string, by?: string) {
  return recordEvent(ctx, trx, {
    accountId: action.account_id,
    walletId: action.wallet_id,
    type: `security.action_${outcome}`,
    data: { actionId: action.id, kind: action.kind, summary: action.summary, by },
  });
}

export async function endAction(
  ctx: Context,
  trx: Trx,
  action: ActionRow,
  status: Action['status'],
  by?: string,
) {
  if ((await trx('actions').where({ id: action.id, status: 'pending' }).update({ status })) === 0) return;
  await trx('links').where({ action_id: action.id }).delete();
  await deleteSecret(trx, actionSecret(action.id));
  await auditAction(ctx, trx, action, status, by);
}

/** A newer request stands in for an older one of its kind. */
export async function supersede(
  ctx: Context,
  trx: Trx,
  accountId: string,
  kinds: ActionKind[],
  walletId?: string,
) {
  for (const action of await pendingActions(trx, accountId).whereIn('kind', kinds)) {
    if (!walletId || action.wallet_id === walletId)
      await endAction(ctx, trx, action, 'cancelled', 'a later request');
  }
}
