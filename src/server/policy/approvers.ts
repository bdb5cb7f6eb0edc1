import type { AccountRow } from '../accounts/queries.ts';
import { accountWaitHours, type Apply } from '../actions/queries.ts';
import { schedule } from '../actions/schedule.ts';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';

async function trust(trx: Trx, account: AccountRow, email: string) {
  await trx('trusted_approvers').insert({ account_id: account.id, email }).onConflict().ignore();
}

/** Makes an approver a guardian of the account, once they have been announced for the account's whole wait. */
export async function introduceApprover(
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  email: string,
  waitedHours: number,
) {
  if (email === account.email) return;
  if (await trx('trusted_approvers').where({ account_id: account.id, email }).first()) return;
  if (waitedHours >= (await accountWaitHours(trx, account.id))) return trust(trx, account, email);
  await schedule(ctx, trx, account, {
    kind: 'approver',
    summary: `Let the approver ${email} get the whole account's notices, cancel its changes and freeze it.`,
    payload: { email },
  });
}

export const applyApprover: Apply<{ email: string }> = (_ctx, trx, account, { payload }) =>
  trust(trx, account, payload.email);

/** An approver who was dropped starts again from nothing. */
export async function forgetFormerApprovers(trx: Trx, accountId: string) {
  const current = trx('wallets')
    .where({ account_id: accountId })
    .whereNotNull('approver_email')
    .select('approver_email');
  await trx('trusted_approvers').where({ account_id: accountId }).whereNotIn('email', current).delete();
}
