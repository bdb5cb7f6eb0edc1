import { sum } from '../../core/amounts.ts';
import type { Violation } from '../../core/api/policy.ts';
import { withdrawalReading, type Withdrawal, type WithdrawalSummary } from '../../core/api/withdrawals.ts';
import type { Inspection } from '../../core/tx/inspect.ts';
import type { BriefWithdrawal, WithdrawalRow } from './queries.ts';

export const readingOf = ({ recipients, change, fee, inputs }: Inspection, violations: Violation[]) => ({
  recipients: recipients.map(({ address, amount }) => ({ address, amount })),
  change: sum(change.map(({ amount }) => amount)),
  fee,
  coins: inputs.map(({ txid, vout, amount }) => ({ txid, vout, amount })),
  violations,
});

export const summarise = (row: BriefWithdrawal): WithdrawalSummary => ({
  id: row.id,
  walletId: row.wallet_id,
  status: row.status,
  signer: row.signer,
  ...withdrawalReading.parse(row.reading),
  willWait: row.reading.violations.length > 0,
  txid: row.txid ?? undefined,
  replaces: row.replaces ?? undefined,
  replacedBy: row.replaced_by ?? undefined,
  broadcastProblem: row.broadcast_problem ?? undefined,
  createdAt: row.created_at,
  expiresAt: row.expires_at ?? undefined,
});

export const presentWithdrawal = (row: WithdrawalRow): Withdrawal => ({ ...summarise(row), psbt: row.psbt });
