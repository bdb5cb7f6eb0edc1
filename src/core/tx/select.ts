import { feeFor, sum } from '../amounts.ts';
import { derive, type Descriptor, type Path } from '../descriptor.ts';
import { TercetError } from '../errors.ts';
import { MAX_FEE_SATS } from '../limits.ts';
import { CHANGE, type ScriptTypeName } from '../names.ts';
import { dustLimit } from '../recipients.ts';
import { SCRIPT_TYPES } from '../script-types.ts';
import { chooseCoins, type Costs } from './choose-coins.ts';
import type { Outpoint } from './ids.ts';
import {
  checkFeeCeiling,
  checkNotDust,
  checkRecipientCount,
  MAX_VSIZE,
  signedVsize,
  tooLarge,
} from './rules.ts';

export interface Coin extends Outpoint, Path {
  amount: bigint;
}

export interface Output {
  script: Uint8Array;
  amount: bigint;
}

export interface Plan {
  coins: Coin[];
  recipients: Output[];
  /** 0n for none. */
  change: bigint;
  /** More change outputs, when a coin is split. */
  extraChange?: { index: number; amount: bigint }[];
  fee: bigint;
}

export interface PaymentRequest {
  descriptor: Descriptor;
  /** Only coins that may be spent. */
  coins: (Coin & { confirmed: boolean })[];
  recipients: { script: Uint8Array; amount: bigint | 'all' }[];
  satPerKvb: number;
  /** Spend exactly these coins. With no recipients, all of it goes to change. */
  spendAll?: boolean;
  /** Spent in any case. `coins` then only make up what these lack. */
  kept?: Coin[];
  /** Added to the fee, for unconfirmed ancestors. */
  surcharge?: bigint;
}

/** Strangers send this little to see which other coins it gets spent with. */
export const DUST_ATTACK_SATS = 1000n;

export const inputCostAt = (scriptType: ScriptTypeName, satPerKvb: number) =>
  feeFor(SCRIPT_TYPES[scriptType].inputWeight / 4, satPerKvb);

export function planPayment(request: PaymentRequest): Plan & { vsize: number } {
  const { descriptor, coins, recipients, satPerKvb, spendAll, kept = [], surcharge = 0n } = request;
  const sweeps = recipients.filter(({ amount }) => amount === 'all').length;
  checkRequest(recipients, sweeps, satPerKvb, spendAll || kept.length > 0);

  const { scriptType } = descriptor;
  const changeScript = derive(descriptor, CHANGE, 0).script;
  const plainVsize = signedVsize(scriptType, recipients);
  const changeVsize = signedVsize(scriptType, [...recipients, { script: changeScript }]);
  const paid = sum(recipients.map(({ amount }) => (amount === 'all' ? 0n : amount)));
  const inputCost = inputCostAt(scriptType, satPerKvb);
  const keptTotal = sum(kept.map(({ amount }) => amount));
  /** What is left for the chosen coins to bring, beside the kept ones. */
  const owed = (vsize: typeof plainVsize, inputs: number) =>
    paid + feeFor(vsize(kept.length + inputs), satPerKvb) + surcharge - keptTotal;
  const costs: Costs = {
    needed: (inputs) =>
      recipients.length > 0 ? owed(plainVsize, inputs) : owed(changeVsize, inputs) + dustLimit(changeScript),
    change(total, inputs) {
      const change = total - owed(changeVsize, inputs);
      return sweeps === 0 && change >= dustLimit(changeScript) ? change : 0n;
    },
    inputCost,
  };

  function settle(chosen: Coin[]) {
    const total = sum(chosen.map((coin) => coin.amount));
    const rest = total - costs.needed(chosen.length);
    const change = costs.change(total, chosen.length);
    const vsize = (change ? changeVsize : plainVsize)(kept.length + chosen.length);
    return { chosen, rest, change, vsize, fee: keptTotal + total - paid - change - (sweeps ? rest : 0n) };
  }

  const usable = spendAll ? coins : coins.filter((coin) => coin.amount > inputCost);
  let settled = settle(usable);
  if (!spendAll && sweeps === 0) {
    for (const chosen of selections(usable, costs)) {
      settled = settle(chosen);
      if (settled.vsize <= MAX_VSIZE && settled.fee <= MAX_FEE_SATS) break;
    }
  }

  const { chosen, rest, change, vsize, fee } = settled;
  if (rest < 0n) {
    const short = -rest;
    const message = `There is not enough to spend: with the fee, this payment is ${short} sat short.`;
    throw new TercetError('insufficient_funds', message, { short: Number(short) });
  }
  if (vsize > MAX_VSIZE) throw tooLarge({ inputs: kept.length + chosen.length });
  const outputs = recipients.map(({ script, amount }) => ({
    script,
    amount: amount === 'all' ? rest : amount,
  }));
  outputs.forEach(({ script, amount }, position) => checkNotDust(script, amount, position));
  checkFeeCeiling(fee, vsize);
  return { coins: [...kept, ...chosen], recipients: outputs, change, fee, vsize };
}

function checkRequest(
  recipients: PaymentRequest['recipients'],
  sweeps: number,
  satPerKvb: number,
  coinsAreGiven: boolean,
): void {
  if (!Number.isSafeInteger(satPerKvb) || satPerKvb <= 0) {
    throw new TercetError('invalid_fee_rate', 'The fee rate must be a sensible number above zero.');
  }
  if (recipients.length === 0 && !coinsAreGiven)
    throw new TercetError('invalid_payment', 'Name someone to pay.');
  if (sweeps > 1) throw new TercetError('invalid_payment', 'Only one recipient can be sent everything.');
  checkRecipientCount(recipients.length);
  recipients.forEach(({ script, amount }, position) => {
    if (amount !== 'all') checkNotDust(script, amount, position);
  });
}

/** Sets of coins that cover the payment, best first: each gives up one preference of the one before. */
function* selections(coins: PaymentRequest['coins'], costs: Costs): Generator<Coin[]> {
  if (costs.needed(0) <= 0n) return yield [];
  const ordinary = coins.filter((coin) => coin.amount > DUST_ATTACK_SATS);
  for (const pool of [ordinary.filter((coin) => coin.confirmed), ordinary, coins]) {
    for (const byAddress of [true, false]) {
      const chosen = chooseCoins(pool, byAddress, costs);
      if (chosen) yield chosen;
    }
  }
}
