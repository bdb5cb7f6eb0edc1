// From the coins found to unsigned transactions.
import { feeFor, formatAmount, sum } from '../amounts.ts';
import { derive, type Descriptor, type Path } from '../descriptor.ts';
import { TercetError } from '../errors.ts';
import { GAP, MAX_FEE_SATS, MAX_PSBT_BASE64_LENGTH } from '../limits.ts';
import { CHANGE, RECEIVE } from '../names.ts';
import type { Recipient } from '../recipients.ts';
import { buildPsbt } from '../tx/build.ts';
import { MAX_VSIZE, signedVsize } from '../tx/rules.ts';
import { inputCostAt, planPayment, type Coin } from '../tx/select.ts';
import type { Scan } from './search.ts';

export interface Order {
  to: Recipient;
  /** Without it, and without one in a payment link, everything is sent. */
  amount?: bigint;
  satPerKvb: number;
}

export interface Recovery {
  psbts: string[];
  skipped: Coin[];
  /** What the person should know before signing. */
  notes: string[];
}

/** An input's scripts, origins and signatures in a PSBT, generously. */
const INPUT_FIELD_BYTES = 2000;

export const countCoins = (coins: { amount: bigint }[]) =>
  `${coins.length} ${coins.length === 1 ? 'coin' : 'coins'} (${formatAmount(sum(coins.map((coin) => coin.amount)), 'btc')} BTC)`;

/** The last change index that a scan is sure to reach, going only by the coins being spent. */
export const changeReach = (spent: Path[]) =>
  Math.max(0, ...spent.filter(({ branch }) => branch === CHANGE).map(({ index }) => index)) + GAP;

export function planRecovery(descriptor: Descriptor, scan: Scan, order: Order): Recovery {
  const { to, satPerKvb, amount = to.amount } = order;
  if (to.amount !== undefined && to.amount !== amount) {
    throw new TercetError('invalid_amount', 'The payment link asks for another amount than the one given.');
  }
  const inputCost = inputCostAt(descriptor.scriptType, satPerKvb);
  const immature = scan.coins.filter(({ status }) => status === 'immature');
  const mature = scan.coins.filter(({ status }) => status !== 'immature');
  const tooSmall = mature.filter((coin) => coin.amount <= inputCost);
  const usable = mature
    .filter((coin) => coin.amount > inputCost)
    .map((coin) => ({ ...coin, confirmed: coin.status !== 'unconfirmed' }));

  const recipients = [{ script: to.script, amount: amount ?? ('all' as const) }];
  const groups = amount === undefined ? split(descriptor, usable, scan, order) : [usable];
  const plans = groups.map((coins) => planPayment({ descriptor, coins, recipients, satPerKvb }));
  const psbts = plans.map((plan) => {
    // A scan file comes from an online computer, which must not send change out of a later scan's sight.
    const changeIndex = Math.min(scan.nextChange, changeReach(plan.coins));
    return buildPsbt({ descriptor, plan, changeIndex, parents: scan.parents, tipHeight: 0 });
  });

  const unconfirmed = usable.filter(({ confirmed }) => !confirmed);
  const notes = [
    tooSmall.length > 0 &&
      `Skipped ${countCoins(tooSmall)}: at this fee rate, each costs more to spend than it holds.`,
    immature.length > 0 && `Skipped ${countCoins(immature)}: mining rewards must wait 100 blocks.`,
    unconfirmed.length > 0 &&
      `Not yet confirmed: ${countCoins(unconfirmed)}. If a sender takes one back, start again.`,
    psbts.length > 1 && `There are too many coins for one transaction, so there are ${psbts.length}.`,
    to.address === derive(descriptor, RECEIVE, 0).address &&
      'That is this wallet’s own first address: the money would stay in this wallet.',
  ].filter((note) => note !== false);
  return { psbts, skipped: [...tooSmall, ...immature], notes };
}

/** Deals the coins out like cards, so that no transaction is left with only crumbs. */
function split<Dealt extends Coin>(descriptor: Descriptor, coins: Dealt[], { parents }: Scan, order: Order) {
  const vsizeOf = signedVsize(descriptor.scriptType, [order.to]);
  // Every input carries its whole parent.
  const psbtBytes = (group: Coin[]) =>
    group.reduce((bytes, { txid }) => bytes + parents.get(txid)!.length + INPUT_FIELD_BYTES, 0);
  const fits = (group: Coin[]) =>
    group.length === 1 ||
    (vsizeOf(group.length) <= MAX_VSIZE &&
      feeFor(vsizeOf(group.length), order.satPerKvb) <= MAX_FEE_SATS &&
      psbtBytes(group) <= (MAX_PSBT_BASE64_LENGTH * 3) / 4);

  const sorted = coins.toSorted((a, b) => Number(b.amount - a.amount));
  for (let count = 1; count <= sorted.length; count++) {
    const groups = Array.from({ length: count }, (): Dealt[] => []);
    sorted.forEach((coin, at) => groups[at % count]!.push(coin));
    if (groups.every(fits)) return groups;
  }
  return [];
}
