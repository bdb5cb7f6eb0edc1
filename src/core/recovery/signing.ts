// Reviews a PSBT from its bytes, and takes it as far as the keys at hand allow.
import { base64, hex } from '@scure/base';
import { Psbt } from 'bitcoinjs-lib';
import { sum } from '../amounts.ts';
import type { Descriptor } from '../descriptor.ts';
import { TercetError } from '../errors.ts';
import { MAX_INDEX } from '../limits.ts';
import { KEY_ROLES, type KeyRole } from '../names.ts';
import { inspect, readPsbt, rewritePsbt, type Inspection } from '../tx/inspect.ts';
import { cosign, signPsbt, takeSignatures, type Signatures } from '../tx/sign.ts';
import { changeReach } from './plan.ts';
import { farChangeWarnings } from './search.ts';
import { rolesOf, type Keys } from './unlock.ts';

export interface Review extends Inspection {
  /** Of the keys that have validly signed every input. */
  signatures: Signatures[];
  /** What goes to others, without the fee. */
  amount: bigint;
  warnings: string[];
}

export interface Finished {
  txid: string;
  hex: string;
  amount: number;
  fee: number;
}

export interface Signed {
  transactions: Finished[];
  /** Those that still need a second key. */
  psbts: string[];
}

const LARGE_FEE_PERCENT = 10n;

export function reviewPsbt(descriptor: Descriptor, psbt: string): Review {
  const parsed = readPsbt(psbt);
  const inspection = inspect(parsed, descriptor, { maxChangeIndex: MAX_INDEX, minSatPerKvb: 0 });
  const { inputs, recipients, change, fee } = inspection;
  const signatures = KEY_ROLES.filter((role) => inputs.every((input) => input.signatures?.[role])).map(
    (role) => takeSignatures(inspection, parsed, role),
  );
  const amount = sum(recipients.map((recipient) => recipient.amount));
  const warnings = farChangeWarnings(change, changeReach(inputs));
  if (amount > 0n && 100n * fee >= LARGE_FEE_PERCENT * amount) {
    warnings.push(`The fee is ${(100n * fee) / amount}% of the amount.`);
  }
  return { ...inspection, signatures, amount, warnings };
}

export const signersOf = (review: Review): KeyRole[] => review.signatures.map(({ role }) => role);

/** The keys that have signed every one of these. */
export const commonSigners = (reviews: Review[]) =>
  KEY_ROLES.filter((role) => reviews.every((review) => signersOf(review).includes(role)));

export function signAll(reviews: Review[], keys: Keys): Signed {
  const results = reviews.map((review) => sign(review, keys));
  return {
    transactions: results.filter((result) => typeof result !== 'string'),
    psbts: results.filter((result) => typeof result === 'string'),
  };
}

function sign(review: Review, keys: Keys): Finished | string {
  const finished = ({ txid, raw }: { txid: string; raw: Uint8Array }) => ({
    txid,
    hex: hex.encode(raw),
    amount: Number(review.amount),
    fee: Number(review.fee),
  });
  if (review.signatures.length >= 2) return finished(assemble(review));

  const [earlier] = review.signatures;
  const [first, second] = rolesOf(keys).filter((role) => role !== earlier?.role);
  if (!first) {
    throw new TercetError(
      'missing_key',
      earlier ? `The ${earlier.role} key has signed already. Give another key.` : 'Give a key to sign with.',
    );
  }
  if (earlier) return finished(cosign(review, earlier, first, keys[first]!));
  const psbt = signPsbt(review, first, keys[first]!);
  if (!second) return psbt;
  return finished(cosign(review, takeSignatures(review, readPsbt(psbt), first), second, keys[second]!));
}

/** For a PSBT that two other devices have signed. */
function assemble(review: Review) {
  const pair = signersOf(review).slice(0, 2);
  const inputs = review.inputs.map((input) => ({
    ...input,
    signatures: Object.fromEntries(pair.map((role) => [role, input.signatures![role]])),
  }));
  const psbt = Psbt.fromBuffer(base64.decode(rewritePsbt(review, inputs)));
  const tx = psbt.finalizeAllInputs().extractTransaction(true);
  return { txid: tx.getId(), raw: tx.toBuffer() };
}

export const transactionsText = ({ transactions }: Signed) =>
  transactions.map((tx) => `${tx.hex}\n`).join('');
