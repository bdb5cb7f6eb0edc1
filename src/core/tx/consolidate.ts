import { TercetError } from '../errors.ts';
import { SCRIPT_TYPES } from '../script-types.ts';
import { DUST_ATTACK_SATS, inputCostAt, planPayment, type PaymentRequest, type Plan } from './select.ts';

/** Half of what nodes relay: miners fit it more easily, and there is room to speed it up. */
const MAX_MERGED_VSIZE = 50_000;

/** Merges coins into one. Without `spendAll` it takes the smallest that are confirmed and worth their fee. */
export function planConsolidation(request: Omit<PaymentRequest, 'recipients'>): Plan {
  const { scriptType } = request.descriptor;
  const inputCost = inputCostAt(scriptType, request.satPerKvb);
  const coins = request.spendAll
    ? request.coins
    : request.coins
        .filter(({ confirmed, amount }) => confirmed && amount > DUST_ATTACK_SATS && amount > inputCost)
        .sort((a, b) => Number(a.amount - b.amount))
        .slice(0, (4 * MAX_MERGED_VSIZE) / SCRIPT_TYPES[scriptType].inputWeight);
  if (coins.length < 2) {
    throw new TercetError(
      'nothing_to_merge',
      'Merging needs two or more free coins that are worth their fee.',
    );
  }
  return planPayment({ ...request, coins, recipients: [], spendAll: true });
}
