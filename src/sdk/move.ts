import { feeFor, toSatPerKvb } from '../core/amounts.ts';
import { TercetError } from '../core/errors.ts';
import { SCRIPT_TYPES } from '../core/script-types.ts';
import { MAX_VSIZE } from '../core/tx/rules.ts';
import type { PaymentOrder } from './order.ts';
import type { Wallet } from './wallet.ts';

/** Room for all of a sweep but its inputs. */
const FRAME_VSIZE = 100;

/**
 * Drafts a sweep of one wallet into another, frozen coins included. If they do not fit one transaction, the
 * largest go first. Coins that are unconfirmed, or cost more to move than they hold, stay.
 */
export async function draftMove(from: Wallet, to: Wallet, order: Pick<PaymentOrder, 'feeRate' | 'signer'>) {
  const inputVsize = SCRIPT_TYPES[from.descriptor.scriptType].inputWeight / 4;
  const cost = feeFor(Math.ceil(inputVsize), toSatPerKvb(order.feeRate));
  const coins = (await allCoins(from))
    .filter(({ confirmations, amount }) => confirmations > 0 && amount > cost)
    .sort((a, b) => Number(b.amount - a.amount))
    .slice(0, Math.floor((MAX_VSIZE - FRAME_VSIZE) / inputVsize))
    .map(({ txid, vout }) => ({ txid, vout }));
  if (coins.length === 0) {
    throw new TercetError(
      'nothing_to_move',
      'No coin can be moved now. What is left is waiting for a block, or costs more to move than it holds at this fee rate.',
    );
  }
  // For an unused wallet this is the first address, which the owner can check against the new keycard.
  const destination = await to.currentAddress();
  const recipients = [{ address: destination.address, amount: 'all' as const }];
  return { destination, payment: await from.draft({ ...order, recipients, coins, allowWait: true }) };
}

async function allCoins(wallet: Wallet) {
  const coins = [];
  let cursor: string | undefined;
  do {
    const page = await wallet.coins({ cursor, limit: 500 });
    coins.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return coins;
}
