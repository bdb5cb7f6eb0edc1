import * as api from '../../core/api/wallets.ts';
import { RECEIVE } from '../../core/names.ts';
import { endpoint } from '../http/endpoint.ts';
import { highestPaid } from '../ledger/addresses.ts';
import { sealedWallet } from '../wallets/queries.ts';
import { issueIndexes, receiveAddress } from './issue.ts';

export const addressEndpoints = [
  endpoint(api.newAddress, ({ ctx, caller, params, transact }) =>
    transact(async (trx) => {
      const wallet = await sealedWallet(trx, caller, params.id);
      return receiveAddress(ctx, wallet, await issueIndexes(ctx, trx, wallet, 1));
    }),
  ),

  endpoint(api.currentAddress, ({ ctx, caller, params, transact }) =>
    transact(async (trx) => {
      const wallet = await sealedWallet(trx, caller, params.id);
      let index = wallet.shown_receive_index;
      if (index === null || index <= (await highestPaid(trx, wallet.id, RECEIVE))) {
        index = await issueIndexes(ctx, trx, wallet, 1);
        await trx('wallets').where({ id: wallet.id }).update({ shown_receive_index: index });
      }
      return receiveAddress(ctx, wallet, index);
    }),
  ),
];
