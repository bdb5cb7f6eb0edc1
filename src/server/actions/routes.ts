import * as api from '../../core/api/actions.ts';
import { TercetError } from '../../core/errors.ts';
import { lockAccount } from '../accounts/lock.ts';
import { accountById, type AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import { requireSecondFactor } from '../factors/require.ts';
import { endpoint } from '../http/endpoint.ts';
import { notFound } from '../http/problems.ts';
import type { Db, Trx } from '../infra/database.ts';
import { pageBySeq } from '../infra/paging.ts';
import { guardiansOf } from '../notices/audience.ts';
import { findLink, invalidLink, useUpLink, type LinkRow } from '../notices/links.ts';
import { notify } from '../notices/notify.ts';
import { walletById } from '../wallets/queries.ts';
import { actionById, presentAction, type ActionRow } from './queries.ts';
import { auditAction, schedule, supersede } from './schedule.ts';
import { freeze, stopAction } from './stop.ts';

const NOTICE_LINKS = ['approve' as const, 'cancel' as const, 'freeze' as const];
type NoticeLink = LinkRow<(typeof NOTICE_LINKS)[number]>;

async function cancel(ctx: Context, trx: Trx, account: AccountRow, id: string, by: string) {
  const action = (await actionById(trx, id))!;
  if (action.status === 'cancelled') return;
  if (action.status !== 'pending')
    throw new TercetError('wrong_state', `Too late: this is already ${action.status}.`);
  await stopAction(ctx, trx, action, 'cancelled', by);
  await notify(ctx, trx, account, {
    wallet: action.wallet_id ? await walletById(trx, action.wallet_id) : undefined,
    subject: 'a request was cancelled',
    text: `Cancelled by ${by}: ${action.summary}`,
  });
}

async function approve(ctx: Context, trx: Trx, id: string, by: string) {
  const [action] = await trx('actions')
    .where({ id })
    .update({ approved_at: ctx.clock.now() })
    .returning<ActionRow[]>('*');
  await auditAction(ctx, trx, action!, 'approved', by);
  ctx.jobs.wakeAfter(trx, 'actions');
}

async function describe(db: Db, account: AccountRow, link: NoticeLink) {
  // Old mail in a mailbox that has since been dropped must not freeze anything.
  if (link.purpose === 'freeze' && !(await guardiansOf(db, account)).includes(link.email))
    throw invalidLink();
  const action = link.action_id ? await actionById(db, link.action_id) : undefined;
  return { purpose: link.purpose, accountEmail: account.email, action: action && presentAction(action) };
}

export const actionEndpoints = [
  endpoint(api.listActions, async ({ ctx, caller, query }) => {
    const rows = ctx.db<ActionRow>('actions').where({ account_id: caller.accountId });
    if (query.status) rows.where({ status: query.status });
    return pageBySeq(rows, query, presentAction);
  }),

  endpoint(api.cancelAction, async (call) => {
    const { ctx, caller, params } = call;
    const action = await actionById(ctx.db, params.id);
    if (action?.account_id !== caller.accountId) throw notFound('action');
    if (action.firm) await requireSecondFactor(call, caller.accountId, call.body);
    return call.transact(async (trx, account) => {
      await cancel(ctx, trx, account, action.id, 'a logged-in session');
      return presentAction((await actionById(trx, action.id))!);
    });
  }),

  endpoint(api.freezeAccount, ({ ctx, transact }) =>
    transact((trx, account) => freeze(ctx, trx, account, 'a logged-in session')),
  ),

  endpoint(api.unfreezeAccount, async (call) => {
    const { ctx, caller } = call;
    await requireSecondFactor(call, caller.accountId, call.body);
    return call.transact(async (trx, account) => {
      if (!account.frozen_at) throw new TercetError('wrong_state', 'The account is not frozen.');
      await supersede(ctx, trx, account.id, ['unfreeze']);
      return schedule(ctx, trx, account, { kind: 'unfreeze', summary: 'Unfreeze the account.' });
    });
  }),

  endpoint(api.readLink, async ({ ctx, body }) => {
    const link = await findLink(ctx, ctx.db, body.token, NOTICE_LINKS);
    return describe(ctx.db, await accountById(ctx.db, link.account_id!), link);
  }),

  endpoint(api.followLink, ({ ctx, body }) =>
    ctx.db.transaction(async (trx) => {
      const link = await findLink(ctx, trx, body.token, NOTICE_LINKS);
      const account = await lockAccount(trx, link.account_id!);
      await useUpLink(trx, link);
      const by = `a link mailed to ${link.email}`;
      if (link.purpose === 'approve') await approve(ctx, trx, link.action_id!, by);
      if (link.purpose === 'cancel') await cancel(ctx, trx, account, link.action_id!, by);
      const answer = await describe(trx, account, link);
      if (link.purpose === 'freeze') await freeze(ctx, trx, account, by);
      return answer;
    }),
  ),
];
