import * as api from '../../core/api/wallets.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import { requireSecondFactor } from '../factors/require.ts';
import { endpoint } from '../http/endpoint.ts';
import type { Trx } from '../infra/database.ts';
import { alert } from '../notices/notify.ts';
import { presentWallet } from './present.ts';
import { ownedWallet, sealedWallet, visibleWallets, type WalletRow } from './queries.ts';

async function setRetired(ctx: Context, trx: Trx, account: AccountRow, found: WalletRow, retired: boolean) {
  if (retired === (found.retired_at !== null)) return presentWallet(ctx, trx, found);
  const wallet = { ...found, retired_at: retired ? ctx.clock.now() : null };
  await trx('wallets').where({ id: wallet.id }).update({ retired_at: wallet.retired_at });
  const [state, effect] = retired ? ['retired', 'no more addresses'] : ['reinstated', 'addresses again'];
  await alert(ctx, trx, account, {
    type: `wallet_${state}`,
    wallet,
    subject: `a wallet was ${state}`,
    text: `The wallet "${wallet.name}" was ${state}, and gives out ${effect}.`,
  });
  return presentWallet(ctx, trx, wallet);
}

export const walletEndpoints = [
  endpoint(api.listWallets, async ({ ctx, caller }) => {
    const items = [];
    for (const wallet of await visibleWallets(ctx.db, caller).orderBy(['created_at', 'id'])) {
      items.push(await presentWallet(ctx, ctx.db, wallet));
    }
    return { items };
  }),

  endpoint(api.getWallet, async ({ ctx, caller, params }) =>
    presentWallet(ctx, ctx.db, await ownedWallet(ctx.db, caller, params.id)),
  ),

  endpoint(api.recordDrill, ({ ctx, caller, params, transact }) =>
    transact(async (trx) => {
      const wallet = await sealedWallet(trx, caller, params.id);
      const drilled_at = ctx.clock.now();
      await trx('wallets').where({ id: wallet.id }).update({ drilled_at });
      return presentWallet(ctx, trx, { ...wallet, drilled_at });
    }),
  ),

  endpoint(api.retireWallet, ({ ctx, caller, params, transact }) =>
    transact(async (trx, account) =>
      setRetired(ctx, trx, account, await sealedWallet(trx, caller, params.id), true),
    ),
  ),

  endpoint(api.reinstateWallet, ({ ctx, caller, params, transact }) =>
    transact(async (trx, account) =>
      setRetired(ctx, trx, account, await sealedWallet(trx, caller, params.id), false),
    ),
  ),

  endpoint(api.releaseUserKey, async (call) => {
    const { ctx, caller, params } = call;
    const wallet = await sealedWallet(ctx.db, caller, params.id);
    await requireSecondFactor(call, caller.accountId, call.body);
    return call.transact(async (trx, account) => {
      await alert(ctx, trx, account, {
        type: 'key_released',
        wallet,
        subject: 'an encrypted key was fetched',
        text: `The encrypted user key of the wallet "${wallet.name}" was fetched, for a keycard or a wallet file.`,
      });
      return { encryptedUserKey: wallet.encrypted_user_key ?? undefined };
    });
  }),
];
