import { listAddresses, newAddresses } from '../../core/api/addresses.ts';
import * as api from '../../core/api/wallets.ts';
import { RECEIVE } from '../../core/names.ts';
import { endpoint } from '../http/endpoint.ts';
import { highestPaid } from '../ledger/addresses.ts';
import { receivingWallet, sealedWallet } from '../wallets/queries.ts';
import { issueAddresses, issueIndexes, receiveAddress } from './issue.ts';
import { addressPage } from './list.ts';

export const addressEndpoints = [
  endpoint(api.newAddress, ({ ctx, caller, params, body, transact }) =>
    transact(async (trx) => {
      const [issued] = await issueAddresses(ctx, trx, await receivingWallet(trx, caller, params.id), [body]);
      return { address: issued!.address, index: issued!.index };
    }),
  ),

  endpoint(newAddresses, ({ ctx, caller, params, body, transact }) =>
    transact(async (trx) => ({
      items: await issueAddresses(ctx, trx, await receivingWallet(trx, caller, params.id), body.items),
    })),
  ),

  endpoint(listAddresses, async ({ ctx, caller, params, query }) =>
    addressPage(ctx, await sealedWallet(ctx.db, caller, params.id), query),
  ),

  endpoint(api.currentAddress, ({ ctx, caller, params, transact }) =>
    transact(async (trx) => {
      const wallet = await receivingWallet(trx, caller, params.id);
      let index = wallet.shown_receive_index;
      if (index === null || index <= (await highestPaid(trx, wallet.id, RECEIVE))) {
        index = await issueIndexes(ctx, trx, wallet, 1);
        await trx('wallets').where({ id: wallet.id }).update({ shown_receive_index: index });
      }
      return receiveAddress(ctx, wallet, index);
    }),
  ),
];
