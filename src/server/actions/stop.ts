import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';
import { alert } from '../notices/notify.ts';
import { revokeTokens } from '../tokens/revoke.ts';
import { UNSIGNED, withdrawals } from '../withdrawals/queries.ts';
import { endUnsigned } from '../withdrawals/states.ts';
import { pendingActions, type ActionRow, type Apply } from './queries.ts';
import { endAction } from './schedule.ts';

/** Ends an action without applying it, and with it the withdrawal that it carries. */
export async function stopAction(
  ctx: Context,
  trx: Trx,
  action: ActionRow,
  status: 'cancelled' | 'expired' | 'failed',
  by?: string,
) {
  await endAction(ctx, trx, action, status, by);
  const carried = await withdrawals(trx).where({ id: action.id, status: 'waiting' });
  await endUnsigned(ctx, trx, carried, status === 'expired' ? 'expired' : 'cancelled');
}

/** Freezing again is useful too: it cancels an unfreeze that someone else asked for. */
export async function freeze(ctx: Context, trx: Trx, account: AccountRow, by: string) {
  await trx('accounts')
    .where({ id: account.id })
    .update({ frozen_at: account.frozen_at ?? ctx.clock.now() });
  for (const action of await pendingActions(trx, account.id).where({ firm: false })) {
    await stopAction(ctx, trx, action, 'cancelled', 'a freeze');
  }
  const unsigned = await withdrawals(trx).where({ account_id: account.id }).whereIn('status', UNSIGNED);
  await endUnsigned(ctx, trx, unsigned, 'cancelled');
  await revokeTokens(ctx, trx, account.id, (tokens) => tokens.whereRaw("'spend' = any(scopes)"));
  await alert(ctx, trx, account, {
    type: 'frozen',
    subject: 'the account is frozen',
    text: `The account was frozen by ${by}. The service signs no withdrawal until it is unfrozen, and the keycard still works without the service.`,
  });
}

export const applyUnfreeze: Apply<unknown> = async (_ctx, trx, account) => {
  await trx('accounts').where({ id: account.id }).update({ frozen_at: null });
};
