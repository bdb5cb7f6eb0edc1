import type { ActionKind } from '../../core/api/actions.ts';
import { TercetError } from '../../core/errors.ts';
import { lockAccount } from '../accounts/lock.ts';
import { accountById } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import { after, DAY } from '../infra/clock.ts';
import type { Trx } from '../infra/database.ts';
import { notify } from '../notices/notify.ts';
import { walletById } from '../wallets/queries.ts';
import { actionById, awaitsApproval, type ActionRow, type Apply } from './queries.ts';
import { endAction } from './schedule.ts';
import { stopAction } from './stop.ts';

export type Appliers = Record<ActionKind, Apply<never>>;

const APPROVAL_GRACE = 7 * DAY;

export async function sweepActions(ctx: Context, appliers: Appliers) {
  await startWaits(ctx);
  const now = ctx.clock.now();
  const due = await ctx
    .db<ActionRow>('actions')
    .where({ status: 'pending' })
    .where('due_at', '<=', now)
    .whereRaw('(not needs_approval or approved_at is not null or due_at <= ?)', [after(now, -APPROVAL_GRACE)])
    .orderBy(['due_at', 'seq'])
    .select('id', 'account_id');
  for (const { id, account_id } of due) {
    await ctx.db
      .transaction((trx) => finish(ctx, trx, appliers, account_id, id))
      .catch((err: unknown) => {
        // Such as while signing is stopped: expected, and repeated every few seconds.
        const level = err instanceof TercetError ? 'debug' : 'error';
        ctx.log[level]({ err, actionId: id }, 'A delayed action will be tried again');
      });
  }
}

/**
 * A wait that nobody has been told of protects nobody, so it runs from when the last notice left. A firm one runs
 * even if every notice was refused: a thief could otherwise block it by closing the mailbox.
 */
async function startWaits({ db, clock }: Context) {
  await db.raw(
    `
    update actions set due_at = coalesce(told.at, ?) + wait_hours * interval '1 hour'
    from (
      select topic, max(sent_at) as at from mails
      where topic in (select id from actions where status = 'pending' and due_at is null)
      group by topic having count(due_at) = 0
    ) told
    where actions.id = told.topic and actions.due_at is null and (told.at is not null or firm)`,
    [clock.now()],
  );
}

async function finish(ctx: Context, trx: Trx, appliers: Appliers, accountId: string, id: string) {
  const account = await lockAccount(trx, accountId);
  const action = (await actionById(trx, id))!;
  if (action.status !== 'pending') return;
  const tell = async (subject: string, text: string) => {
    const wallet = action.wallet_id ? await walletById(trx, action.wallet_id) : undefined;
    await notify(ctx, trx, await accountById(trx, accountId), { wallet, subject, text });
  };

  if (awaitsApproval(action)) {
    await stopAction(ctx, trx, action, 'expired');
    return tell('a request expired', `Not approved in time: ${action.summary}`);
  }
  try {
    await trx.transaction((attempt) =>
      appliers[action.kind](ctx, attempt, account, action as ActionRow<never>),
    );
  } catch (error) {
    if (!(error instanceof TercetError) || 'retryAfter' in error.details) throw error;
    await stopAction(ctx, trx, action, 'failed');
    return tell('a request could not be carried out', `Not done: ${action.summary}\n\n${error.message}`);
  }
  await endAction(ctx, trx, action, 'applied');
  // Payments have a notice of their own, with recipients and amounts.
  if (!action.payload.payment) await tell('a security change took effect', `Done: ${action.summary}`);
}
