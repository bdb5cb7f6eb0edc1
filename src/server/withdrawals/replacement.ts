// A replacement is charged only its added fee, so it must be unable to move any more money than that.
import { TercetError } from '../../core/errors.ts';
import { leastReplacementFee } from '../../core/tx/fee-bump.ts';
import { outpointKey } from '../../core/tx/ids.ts';
import type { Inspection } from '../../core/tx/inspect.ts';
import type { Db } from '../infra/database.ts';
import { findCoins, type LedgerCoin } from '../ledger/coins.ts';
import { coinsHeldBy } from './availability.ts';
import { IN_FLIGHT, type BriefWithdrawal } from './queries.ts';

interface Replacement {
  signer: 'user' | 'backup';
  inspection: Inspection;
  coins: LedgerCoin[];
  /** Those of its coins that some signed withdrawal spends. */
  contested: LedgerCoin[];
  original: BriefWithdrawal;
  /** The wallet's open withdrawals. */
  others: BriefWithdrawal[];
  minSatPerKvb: number;
}

const payees = (recipients: { address: string; amount: bigint | number }[]) =>
  recipients
    .map(({ address, amount }) => `${address} ${amount}`)
    .sort()
    .join();

const notAReplacement = (why: string) =>
  new TercetError('input_spent', `A signed withdrawal already spends these coins, and ${why}.`);

/** Gives the unsigned withdrawals that spend the original's change, which the replacement takes away. */
export async function checkReplacement(db: Db, replacement: Replacement): Promise<BriefWithdrawal[]> {
  const { inspection, coins, contested, original, others } = replacement;
  const cancels = inspection.recipients.length === 0;
  if (!cancels && payees(inspection.recipients) !== payees(original.reading.recipients)) {
    throw notAReplacement('a replacement must keep every recipient and amount, or pay only change');
  }

  const originalCoins = coinsHeldBy([original]);
  const spends = new Set(coins.map(outpointKey));
  // A cancellation pays nobody, so it may leave out a coin whose deposit has vanished.
  const required = cancels
    ? await findCoins(db, original.wallet_id, original.reading.coins)
    : original.reading.coins;
  if (!required.every((coin) => spends.has(outpointKey(coin))))
    throw notAReplacement('a replacement must keep them all');
  if (original.replaced_by || !contested.every((coin) => originalCoins.has(outpointKey(coin)))) {
    throw notAReplacement('only the latest version of one withdrawal can be replaced');
  }
  if (coins.some((coin) => !coin.confirmed && !originalCoins.has(outpointKey(coin)))) {
    throw new TercetError('input_unconfirmed', 'A replacement may add only confirmed coins.');
  }
  if (original.signer === 'backup' && replacement.signer !== 'backup') {
    throw notAReplacement('only the backup key can replace what the backup key signed');
  }

  const paid = { fee: BigInt(original.reading.fee), vsize: original.vsize };
  const leastFee = leastReplacementFee(paid, inspection.vsize, replacement.minSatPerKvb);
  if (inspection.fee < leastFee) {
    throw new TercetError(
      'fee_too_low',
      `To replace the original, the fee must be at least ${leastFee} sat.`,
    );
  }

  const children = others.filter(({ reading }) => reading.coins.some(({ txid }) => txid === original.txid));
  if (children.some(({ status }) => IN_FLIGHT.includes(status))) {
    throw new TercetError(
      'has_children',
      'A later payment spends its change, so it cannot be replaced. A child (CPFP) can speed it up.',
    );
  }
  return children;
}
