import { TercetError } from '../../core/errors.ts';
import { withAncestors, type Unconfirmed } from '../../core/tx/fee-bump.ts';
import { notFound } from '../http/problems.ts';
import type { Db } from '../infra/database.ts';
import { select, type TransactionRow } from '../ledger/rows.ts';

/** What the Electrum server says that a transaction in its mempool pays, looked up by a script that it pays. */
export type MempoolFee = (txid: string, scripthash: string) => Promise<bigint | undefined>;

export interface Family {
  /** The transaction and its descendants, nearest first. */
  line: string[];
  /** Those and all their unconfirmed ancestors in the wallet. */
  members: Map<string, Unconfirmed>;
}

type PendingRow = Omit<Unconfirmed, 'fee'> & { fee: string | null; scripthash: string | null };

/** Asks the network, so it runs outside the account's lock. */
export async function familyOf(
  db: Db,
  walletId: string,
  txid: string,
  mempoolFee: MempoolFee,
): Promise<Family> {
  const known = await db<TransactionRow>('ledger_transactions')
    .where({ wallet_id: walletId, txid })
    .first('status');
  if (!known) throw notFound('transaction');
  if (known.status !== 'pending') {
    throw new TercetError('wrong_state', `This transaction is ${known.status}.`, { state: known.status });
  }
  const rows = await select<PendingRow>(
    db,
    `select txid, vsize, fee,
       array(select distinct txid from ledger_spends s where s.wallet_id = t.wallet_id and s.spender = t.txid) as parents,
       (select scripthash from ledger_coins c join ledger_addresses using (wallet_id, branch, index)
        where c.wallet_id = t.wallet_id and c.txid = t.txid limit 1) as scripthash
     from ledger_transactions t where wallet_id = ? and status = 'pending'`,
    [walletId],
  );
  const line = new Set([txid]);
  for (const id of line) rows.forEach((row) => row.parents.includes(id) && line.add(row.txid));

  const members = new Map<string, Unconfirmed>();
  for (const { scripthash, ...row } of withAncestors(new Map(rows.map((row) => [row.txid, row])), [
    ...line,
  ])) {
    // The ledger knows only the fees that the wallet paid. Taking an unknown one as zero never underpays.
    const fee = row.fee ?? (scripthash && (await mempoolFee(row.txid, scripthash))) ?? 0;
    members.set(row.txid, { ...row, fee: BigInt(fee) });
  }
  return { line: [...line], members };
}
