import type { HistoryEntry } from '../../core/api/ledger.ts';
import { noted } from '../labels/queries.ts';
import { TIP_HEIGHT } from '../ledger/chain-state.ts';

export interface EntryRow extends Omit<HistoryEntry, 'amount' | 'fee'> {
  amount: string;
  fee: string | null;
}

/** What makes an `EntryRow` of a ledger transaction of `:walletId`, named `t`. */
export const ENTRY_COLUMNS = `txid, status, amount, fee, height, addresses, seen_at as "seenAt",
  greatest(${TIP_HEIGHT} - t.height + 1, (t.height is not null)::int) as confirmations,
  (select to_timestamp(time) from ledger_blocks where height = t.height and not t.orphaned) as "minedAt",
  (select id from withdrawals
   where wallet_id = :walletId and intent_id = t.intent_id collate "default" and raw is not null
   limit 1) as "withdrawalId",
  ${noted('label', 'tx', 't.txid')} as label,
  to_json(array(
    select note from jsonb_array_elements_text(addresses) address, lateral (
      select address, label, reference from labels
      where wallet_id = :walletId and type = 'addr' and ref = address and coalesce(label, reference) is not null
      offset 0) note
  )) as "addressLabels"`;

export const toEntry = (row: EntryRow): HistoryEntry => ({
  ...row,
  amount: BigInt(row.amount),
  fee: row.fee === null ? null : BigInt(row.fee),
});
