import { getTransaction, listBalances, listHistory } from '../../core/api/ledger.ts';
import { derive } from '../../core/descriptor.ts';
import { endpoint } from '../http/endpoint.ts';
import type { AddressRow } from '../ledger/rows.ts';
import { descriptorOf, ownedWallet } from '../wallets/queries.ts';
import { balancesOf } from './balances.ts';
import { transactionDetail } from './detail.ts';
import { historyPage } from './list.ts';

const MAX_UNREADABLE_SHOWN = 20;

export const historyEndpoints = [
  endpoint(listHistory, async ({ ctx, caller, params, query }) => {
    const wallet = await ownedWallet(ctx.db, caller, params.id);
    const unreadable = await ctx
      .db<AddressRow>('ledger_addresses')
      .whereRaw('wallet_id = ? and unreadable', [wallet.id])
      .limit(MAX_UNREADABLE_SHOWN);
    const addressAt = ({ branch, index }: AddressRow) =>
      derive(descriptorOf(ctx, wallet), branch, index).address;
    return { ...(await historyPage(ctx, wallet.id, query)), unreadableAddresses: unreadable.map(addressAt) };
  }),

  endpoint(getTransaction, async ({ ctx, caller, params }) => {
    const wallet = await ownedWallet(ctx.db, caller, params.id);
    return transactionDetail(ctx, wallet.id, params.txid.toLowerCase());
  }),

  endpoint(listBalances, async ({ ctx, caller, params, query }) => {
    const wallet = await ownedWallet(ctx.db, caller, params.id);
    return { items: await balancesOf(ctx.db, wallet.id, query) };
  }),
];
