import { toSatPerKvb } from '../../core/amounts.ts';
import type { Payment } from '../../core/api/withdrawals.ts';
import { TercetError } from '../../core/errors.ts';
import { CHANGE } from '../../core/names.ts';
import { parseRecipient } from '../../core/recipients.ts';
import { outpointKey, type Outpoint } from '../../core/tx/ids.ts';
import { planPayment, type Plan } from '../../core/tx/select.ts';
import type { Context } from '../context.ts';
import type { Db } from '../infra/database.ts';
import { ask } from '../infra/questions.ts';
import { frozenCoins } from '../labels/queries.ts';
import { gapOf } from '../ledger/addresses.ts';
import { CHAIN_STATE } from '../ledger/chain-state.ts';
import { findCoins, rawTransactions, type LedgerCoin } from '../ledger/coins.ts';
import { buildPsbt } from '../signer/index.ts';
import { descriptorOf, type WalletRow } from '../wallets/queries.ts';
import { coinsHeldBy, freeChangeIndexes, freeCoins, unspentAmount } from './availability.ts';
import { IN_FLIGHT, openWithdrawals, type BriefWithdrawal } from './queries.ts';

export const busy = () =>
  new TercetError(
    'coins_busy',
    'The money is there, but other withdrawals hold it or it needs a block. Try again shortly.',
    {
      retryAfter: 1,
    },
  );

export const isShortOfMoney = (error: unknown): error is TercetError =>
  error instanceof TercetError && error.code === 'insufficient_funds';

export async function namedCoins(db: Db, walletId: string, outpoints: Outpoint[]) {
  const coins = await findCoins(db, walletId, outpoints);
  if (coins.length === outpoints.length) return coins;
  throw new TercetError('foreign_input', "A chosen coin is not this wallet's, or is listed twice.");
}

/** Selects coins and makes the PSBT. What comes out is then examined like anybody else's. */
export async function buildPayment(
  ctx: Context,
  db: Db,
  wallet: WalletRow,
  payment: Payment,
): Promise<string> {
  const open = await openWithdrawals(db, wallet.id);
  const order = {
    descriptor: descriptorOf(ctx, wallet),
    satPerKvb: toSatPerKvb(payment.feeRate),
    recipients: payment.recipients.map(({ address, amount }) => ({
      script: parseRecipient(address, ctx.network).script,
      amount,
    })),
  };
  if (payment.coins) {
    const coins = await namedCoins(db, wallet.id, payment.coins);
    return psbtFor(ctx, db, wallet, planPayment({ ...order, coins, spendAll: true }), open);
  }

  const usable = await freeCoins(db, wallet.id, []);
  const plan = (coins: LedgerCoin[]) => planPayment({ ...order, coins });
  // The backup key may displace unsigned withdrawals, so it takes their coins when the free ones fall short.
  const displaces = payment.signer === 'backup';
  const sweeps = payment.recipients.some(({ amount }) => amount === 'all');
  const inFlight = open.filter(({ status }) => IN_FLIGHT.includes(status));
  const rounds = displaces ? (sweeps ? [inFlight] : [open, inFlight]) : [open];
  for (const holders of rounds) {
    const held = coinsHeldBy(holders);
    try {
      const free = usable.filter((coin) => coin.withinChainLimits && !held.has(outpointKey(coin)));
      return await psbtFor(ctx, db, wallet, plan(free), open);
    } catch (error) {
      if (!isShortOfMoney(error)) throw error;
    }
  }
  try {
    plan(usable);
  } catch (error) {
    throw isShortOfMoney(error) ? await mentioningFrozen(db, wallet.id, error) : error;
  }
  throw busy();
}

async function mentioningFrozen(db: Db, walletId: string, shortfall: TercetError) {
  const frozen = await unspentAmount(db, walletId, await frozenCoins(db, walletId));
  if (frozen === 0n) return shortfall;
  const message = `${shortfall.message} Frozen coins hold ${frozen} sat more.`;
  return new TercetError(shortfall.code, message, { ...shortfall.details, frozen: Number(frozen) });
}

export async function psbtFor(
  ctx: Context,
  db: Db,
  wallet: WalletRow,
  plan: Plan,
  open: BriefWithdrawal[],
  changeIndex?: number,
) {
  const [{ height }, gap] = await ask(db, CHAIN_STATE, gapOf(wallet.id, CHANGE));
  changeIndex ??= freeChangeIndexes(gap, open, 1)[0]!;
  if (changeIndex > gap.end) throw busy();
  return buildPsbt({
    descriptor: descriptorOf(ctx, wallet),
    plan,
    changeIndex,
    parents: await rawTransactions(db, [...new Set(plan.coins.map(({ txid }) => txid))]),
    tipHeight: height ?? 0,
  });
}
