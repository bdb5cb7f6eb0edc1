import * as z from 'zod';
import { feeRate, id, outpoint, page, pageQuery, sats, signedSats, time } from './fields.ts';
import { route } from './route.ts';

export const getChain = route({
  method: 'get',
  path: '/chain',
  summary: 'Read the tip, the fee estimates and how fresh they are',
  access: 'read',
  response: z.object({
    height: z.int().nullable(),
    connected: z.boolean(),
    /** When the ledger was last known to match the chain. */
    syncedAt: time.nullable(),
    minFeeRate: feeRate,
    /** Empty when the server has none. */
    estimates: z.array(z.object({ blocks: z.int(), feeRate })),
  }),
});

export const historyEntry = z.object({
  txid: z.string(),
  status: z.enum(['pending', 'confirmed', 'reversed']),
  /** The change in the balance, fee included. */
  amount: signedSats,
  /** Known when the wallet paid it. */
  fee: sats.nullable(),
  height: z.int().nullable(),
  confirmations: z.int(),
  seenAt: time,
  /** The wallet's addresses that a deposit paid, or the others that a spend paid. */
  addresses: z.array(z.string()),
  withdrawalId: id.nullable(),
});
export type HistoryEntry = z.output<typeof historyEntry>;

export const listHistory = route({
  method: 'get',
  path: '/wallets/:id/transactions',
  summary: 'List transactions, newest first',
  access: 'read',
  query: z.object({ ...pageQuery }),
  response: page(historyEntry).extend({
    /** Addresses whose history the Electrum server withholds, so that their figures may be out of date. */
    unreadableAddresses: z.array(z.string()),
  }),
});

export const listCoins = route({
  method: 'get',
  path: '/wallets/:id/coins',
  summary: 'List unspent coins',
  access: 'read',
  query: z.object({ ...pageQuery }),
  response: page(
    outpoint.extend({
      amount: sats,
      address: z.string(),
      branch: z.literal([0, 1]),
      index: z.int(),
      confirmations: z.int(),
    }),
  ),
});
