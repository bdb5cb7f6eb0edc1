import { script } from 'bitcoinjs-lib';
import { sum } from '../core/amounts.ts';
import type { Descriptor } from '../core/descriptor.ts';
import { TercetError } from '../core/errors.ts';
import { MAX_INDEX } from '../core/limits.ts';
import { SCRIPT_TYPES } from '../core/script-types.ts';
import { inspect, readPsbt, type Inspection } from '../core/tx/inspect.ts';
import { mismatch } from './mismatch.ts';

/** What a signature will do, read from the transaction's bytes. */
export interface Review {
  recipients: { address: string; amount: bigint }[];
  change: { address: string; index: number; amount: bigint }[];
  fee: bigint;
  /** All that leaves the wallet, fee included. */
  total: bigint;
  /** sat/vB, at the largest size that the signed transaction can have. */
  feeRate: number;
  vsize: number;
  coins: { txid: string; vout: number; amount: bigint }[];
}

export function inspectDraft(psbt: string, descriptor: Descriptor): Inspection {
  // The relay floor and the tip would only be the service's word, and it enforces both itself.
  const options = { maxChangeIndex: MAX_INDEX, minSatPerKvb: 0 };
  try {
    return inspect(readPsbt(psbt), descriptor, options);
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    throw mismatch('payment', `The service's transaction is not safe to sign. ${error.message}`, {
      reason: error.code,
    });
  }
}

export function reviewOf({ inputs, recipients, change, fee, vsize }: Inspection): Review {
  return {
    recipients: recipients.map(({ address, amount }) => ({ address, amount })),
    change: change.map(({ derived, index, amount }) => ({ address: derived.address, index, amount })),
    fee,
    total: sum(recipients.map(({ amount }) => amount)) + fee,
    feeRate: Math.round((Number(fee) * 100) / vsize) / 100,
    vsize,
    coins: inputs.map(({ txid, vout, amount }) => ({ txid, vout, amount })),
  };
}

/** The txid once signed. Plain P2SH has none yet: its signatures are part of it. */
export function predictTxid({ descriptor, tx, inputs }: Inspection): string | undefined {
  if (!SCRIPT_TYPES[descriptor.scriptType].segwit) return undefined;
  const signed = tx.clone();
  inputs.forEach(({ derived: { redeemScript } }, at) => {
    if (redeemScript) signed.setInputScript(at, script.compile([redeemScript]));
  });
  return signed.getId();
}
