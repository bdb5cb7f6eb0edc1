import * as z from 'zod';
import { MAX_RECIPIENTS } from '../limits.ts';
import {
  encryptedKey,
  feeRate,
  hex32,
  id,
  line,
  outpoint,
  page,
  pageQuery,
  psbt,
  sats,
  secondFactor,
  time,
} from './fields.ts';
import { violation } from './policy.ts';
import { route } from './route.ts';

export const withdrawalStatus = z.enum([
  'draft',
  'authorized',
  'waiting',
  'signed',
  'broadcast',
  'confirmed',
  'cancelled',
  'expired',
  'replaced',
]);
export type WithdrawalStatus = z.output<typeof withdrawalStatus>;

const signer = z.enum(['user', 'backup']);

/** What the service read from a transaction, and what the policy will do with it. */
export const withdrawalReading = z.object({
  recipients: z.array(z.object({ address: z.string(), amount: sats })),
  change: sats,
  fee: sats,
  coins: z.array(outpoint.extend({ amount: sats })),
  violations: z.array(violation),
});

export const withdrawalSummary = z.object({
  id,
  walletId: id,
  status: withdrawalStatus,
  signer,
  ...withdrawalReading.shape,
  willWait: z.boolean(),
  txid: z.string().optional(),
  /** The withdrawal that this one speeds up or cancels. */
  replaces: id.optional(),
  /** A signed rival. Whichever of the two confirms settles it. */
  replacedBy: id.optional(),
  /** Why the network has not taken a signed withdrawal yet, in the service's words. */
  broadcastProblem: z.string().optional(),
  createdAt: time,
  expiresAt: time.optional(),
});
export type WithdrawalSummary = z.output<typeof withdrawalSummary>;

export const withdrawal = withdrawalSummary.extend({ psbt: psbt.describe('Base64, unsigned') });
export type Withdrawal = z.output<typeof withdrawal>;

export const draftOptions = {
  allowWait: z
    .boolean()
    .optional()
    .describe('Outside the policy, wait for approval instead of being refused'),
  signer: signer.optional().describe('The key that signs first. Default `user`'),
};

export const chosenCoins = z.array(outpoint).min(1).max(1000);

export const payment = z.object({
  recipients: z
    .array(
      z.object({
        address: line(2000).describe('An address or `bitcoin:` URI'),
        amount: z.union([sats, z.literal('all')]).describe('Satoshis, or `all` for whatever is left'),
      }),
    )
    .min(1)
    .max(MAX_RECIPIENTS),
  feeRate,
  coins: chosenCoins.optional().describe('Spend exactly these, even if frozen'),
  ...draftOptions,
});
export type Payment = z.output<typeof payment>;

const request = z.xor([z.object({ psbt, ...draftOptions }), payment]);
export type WithdrawalRequest = z.output<typeof request>;

export const createWithdrawal = route({
  method: 'post',
  path: '/wallets/:id/withdrawals',
  summary: 'Draft a withdrawal and reserve its coins',
  access: 'spend',
  body: request,
  response: withdrawal,
  status: 201,
  large: true,
});

export const previewWithdrawal = route({
  method: 'post',
  path: '/wallets/:id/withdrawals/preview',
  summary: 'Tell what a withdrawal would cost and which rules it breaks, reserving nothing',
  access: 'spend',
  body: request,
  response: withdrawalReading,
  large: true,
});

export const resumeWithdrawal = route({
  method: 'post',
  path: '/wallets/:id/withdrawals/resume',
  summary: 'Find the withdrawal that a PSBT came from, and draft it again if it expired or was cancelled',
  access: 'spend',
  body: z.object({ unsignedTxid: hex32.describe("The txid of the PSBT's unsigned transaction") }),
  response: withdrawal,
});

export const listWithdrawals = route({
  method: 'get',
  path: '/wallets/:id/withdrawals',
  summary: 'List withdrawals, newest first',
  access: 'read',
  query: z.object({
    ...pageQuery,
    status: z
      .enum([...withdrawalStatus.options, 'open'])
      .optional()
      .describe('`open` is every state from `draft` to `broadcast`'),
  }),
  response: page(withdrawalSummary),
});

export const getWithdrawal = route({
  method: 'get',
  path: '/withdrawals/:id',
  summary: 'Read a withdrawal',
  access: 'read',
  response: withdrawal,
});

export const authorizeWithdrawal = route({
  method: 'post',
  path: '/withdrawals/:id/authorize',
  summary: 'Give a second factor for this one withdrawal, and receive the encrypted user key',
  access: 'session',
  body: z.object({ ...secondFactor }),
  response: z.object({ encryptedUserKey: encryptedKey.optional() }),
});

export const submitSignature = route({
  method: 'post',
  path: '/withdrawals/:id/signature',
  summary: 'Hand in the first signature; the service checks it, co-signs and broadcasts',
  access: 'spend',
  body: z.object({ psbt }),
  response: withdrawal,
  large: true,
});

export const cancelWithdrawal = route({
  method: 'post',
  path: '/withdrawals/:id/cancel',
  summary: 'Cancel a withdrawal that the service has not signed',
  access: 'spend',
  response: withdrawal,
});
