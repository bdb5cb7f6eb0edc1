import * as z from 'zod';
import { policyChange, type PolicyChange } from '../../core/api/policy.ts';
import { changePolicy } from '../../core/api/wallets.ts';
import { compareToPolicy } from '../../core/policy-change.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Apply } from '../actions/queries.ts';
import { schedule, supersede } from '../actions/schedule.ts';
import { requireSecondFactor } from '../factors/require.ts';
import { endpoint } from '../http/endpoint.ts';
import type { Trx } from '../infra/database.ts';
import { alert } from '../notices/notify.ts';
import { sealedWallet, walletById, type WalletRow } from '../wallets/queries.ts';
import { forgetFormerApprovers, introduceApprover } from './approvers.ts';
import { canonicalChange, policyColumns, policyOf } from './stored.ts';

async function store(trx: Trx, account: AccountRow, wallet: WalletRow, change: PolicyChange) {
  const policy = { ...policyOf(account, wallet), ...change };
  await trx('wallets').where({ id: wallet.id }).update(policyColumns(account, policy));
  return policy;
}

export const applyPolicy: Apply<{ change: unknown }> = async (ctx, trx, account, action) => {
  const change = policyChange.parse(action.payload.change);
  if (change.approverEmail)
    await introduceApprover(ctx, trx, account, change.approverEmail, action.wait_hours);
  await store(trx, account, await walletById(trx, action.wallet_id!), change);
  await forgetFormerApprovers(trx, account.id);
};

export const policyEndpoints = [
  endpoint(changePolicy, async (call) => {
    const { ctx, caller, params, body } = call;
    await sealedWallet(ctx.db, caller, params.id);
    const asked = canonicalChange(body.policy, ctx.network);
    await requireSecondFactor(call, caller.accountId, body);

    return call.transact(async (trx, account) => {
      const wallet = await walletById(trx, params.id);
      const policy = policyOf(account, wallet);
      const { change, loosens, description } = compareToPolicy(policy, asked);
      // Otherwise an older loosening would later undo what the owner has just tightened.
      await supersede(ctx, trx, account.id, ['policy'], wallet.id);
      if (!description) return { policy };

      if (loosens) {
        const action = await schedule(ctx, trx, account, {
          kind: 'policy',
          wallet,
          waitHours: wallet.wait_hours,
          summary: `Give the wallet "${wallet.name}" ${description}.`,
          payload: { change: z.encode(policyChange, change) },
        });
        return { policy, action };
      }
      const text = `The wallet "${wallet.name}" now has ${description}.`;
      await alert(ctx, trx, account, {
        type: 'policy_tightened',
        wallet,
        subject: 'a policy was tightened',
        text,
      });
      return { policy: await store(trx, account, wallet, change) };
    });
  }),
];
