import type { HistoryEntry } from '../../core/api/ledger.ts';
import type { Db } from '../infra/database.ts';
import { labelsOf } from '../labels/queries.ts';
import { TIP_HEIGHT } from '../ledger/chain-state.ts';
import type { TransactionRow } from '../ledger/rows.ts';

export interface EntryRow extends TransactionRow {
  confirmations: number;
  mined_at: Date | null;
  withdrawal_id: string | null;
  cursor: string;
}

/** What makes an `EntryRow` of a ledger transaction named `t`. */
export const ENTRY_COLUMNS = `t.*,
  greatest(${TIP_HEIGHT} - t.height + 1, (t.height is not null)::int) as confirmations,
  (select to_timestamp(time) from ledger_blocks where height = t.height and not t.orphaned) as mined_at,
  (select id from withdrawals w
   where w.wallet_id = t.wallet_id and w.intent_id = t.intent_id and w.raw is not null limit 1) as withdrawal_id,
  (extract(epoch from t.seen_at) * 1000000)::bigint || '-' || t.seq as cursor`;

export async function toEntries(db: Db, walletId: string, rows: EntryRow[]): Promise<HistoryEntry[]> {
  const refs = rows.flatMap(({ txid, addresses }) => [txid, ...addresses]);
  const notes = await labelsOf(db, walletId, ['tx', 'addr'], refs);
  return rows.map((row) => ({
    txid: row.txid,
    status: row.status,
    amount: BigInt(row.amount),
    fee: row.fee === null ? null : BigInt(row.fee),
    height: row.height,
    confirmations: row.confirmations,
    seenAt: row.seen_at,
    minedAt: row.mined_at,
    addresses: row.addresses,
    withdrawalId: row.withdrawal_id,
    label: notes.get(row.txid)?.label ?? null,
    addressLabels: row.addresses.flatMap((address) => {
      const { label = null, reference = null } = notes.get(address) ?? {};
      return label === null && reference === null ? [] : { address, label, reference };
    }),
  }));
}
