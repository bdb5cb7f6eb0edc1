import { createCpfp, speedUpWithdrawal, takeBackWithdrawal, type AtRate } from '../../core/api/fees.ts';
import type { AccountRow } from '../accounts/queries.ts';
import { endpoint, type Call } from '../http/endpoint.ts';
import type { Trx } from '../infra/database.ts';
import { sealedWallet, walletById } from '../wallets/queries.ts';
import { presentWithdrawal } from '../withdrawals/present.ts';
import { ownedWithdrawal } from '../withdrawals/queries.ts';
import { expireDraftsOf } from '../withdrawals/states.ts';
import { draftChild } from './cpfp.ts';
import { draftReplacement } from './replace.ts';
import { familyOf, type MempoolFee } from './unconfirmed.ts';

async function replace(
  { ctx, caller, params }: Pick<Call<typeof takeBackWithdrawal>, 'ctx' | 'caller' | 'params'>,
  trx: Trx,
  account: AccountRow,
  order: AtRate & { pays: boolean },
) {
  await expireDraftsOf(ctx, trx, account.id);
  const original = await ownedWithdrawal(trx, caller, params.id);
  const wallet = await walletById(trx, original.wallet_id);
  const row = await draftReplacement(ctx, trx, { caller, account, wallet }, original, order);
  return { ...presentWithdrawal(row), original: original.raw!.toString('hex') };
}

export const feeEndpoints = [
  endpoint(speedUpWithdrawal, (call) =>
    call.transact((trx, account) => replace(call, trx, account, { ...call.body, pays: true })),
  ),

  endpoint(takeBackWithdrawal, (call) =>
    call.transact((trx, account) => replace(call, trx, account, { ...call.body, pays: false })),
  ),
];

export const cpfpEndpoint = (mempoolFee: MempoolFee) =>
  endpoint(createCpfp, async ({ ctx, caller, params, body: { txid, ...order }, transact }) => {
    const wallet = await sealedWallet(ctx.db, caller, params.id);
    const family = await familyOf(ctx.db, wallet.id, txid, mempoolFee);
    return transact(async (trx, account) => {
      await expireDraftsOf(ctx, trx, account.id);
      const requester = { caller, account, wallet: await walletById(trx, wallet.id) };
      const { row, lineage } = await draftChild(ctx, trx, requester, family, order);
      return { ...presentWithdrawal(row), lineage };
    });
  });
