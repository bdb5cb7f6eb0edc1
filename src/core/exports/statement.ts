// The history as an accountant wants it: oldest first, the fee apart, and a running balance.
import { formatAmount, type Unit } from '../amounts.ts';
import type { HistoryEntry } from '../api/ledger.ts';
import { toCsv, type Cell } from './csv.ts';

/** A spreadsheet's cell holds 32,767 characters, and a batch has up to 1,000 recipients. */
const MOST_LISTED = 50;

function listed(texts: (string | null)[]) {
  const all = [...new Set(texts)].filter((text) => text !== null);
  const rest = all.length > MOST_LISTED ? [`and ${all.length - MOST_LISTED} more`] : [];
  return [...all.slice(0, MOST_LISTED), ...rest].join(' | ');
}

/** `Moved` paid nobody but the miner: a consolidation, a sped-up deposit or a payment taken back. */
export function kindOf({ amount, fee }: Pick<HistoryEntry, 'amount' | 'fee'>) {
  if (fee !== null && amount + fee === 0n) return 'Moved';
  return amount < 0n ? 'Sent' : 'Received';
}

/** `entries` is the whole history, newest first. Reversed transactions moved no money, and are left out. */
export function formatStatement(entries: HistoryEntry[], unit: Unit): string {
  const money = (sats: bigint) => (unit === 'sat' ? sats : { number: formatAmount(sats, unit) });
  const figures = ['Amount', 'Fee', 'Net', 'Balance'].map(
    (name) => `${name} (${unit === 'sat' ? 'sats' : 'BTC'})`,
  );
  const rows: Cell[][] = [
    [
      'Seen (UTC)',
      'Mined (UTC)',
      'Type',
      ...figures,
      'Label',
      'Address labels',
      'References',
      'Paid to',
      'Status',
      'Block',
      'Transaction ID',
    ],
  ];
  let balance = 0n;
  for (const entry of entries.toReversed()) {
    if (entry.status === 'reversed') continue;
    const { amount, fee, addressLabels } = entry;
    balance += amount;
    rows.push([
      entry.seenAt,
      entry.minedAt,
      kindOf(entry),
      money(amount + (fee ?? 0n)),
      fee === null ? null : money(-fee),
      money(amount),
      money(balance),
      entry.label,
      listed(addressLabels.map(({ label }) => label)),
      listed(addressLabels.map(({ reference }) => reference)),
      // A deposit's addresses are only the service's word, and might be copied to be paid again.
      kindOf(entry) === 'Sent' ? listed(entry.addresses) : null,
      entry.status,
      entry.height,
      entry.txid,
    ]);
  }
  return toCsv(rows);
}
