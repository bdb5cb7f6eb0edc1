import { actionPayment, type Action, type ActionKind } from '../../core/api/actions.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import type { Db, Trx } from '../infra/database.ts';

export interface ActionRow<Payload = Record<string, unknown>> {
  id: string;
  seq: string;
  account_id: string;
  wallet_id: string | null;
  kind: ActionKind;
  summary: string;
  payload: Payload;
  status: Action['status'];
  wait_hours: number;
  needs_approval: boolean;
  approved_at: Date | null;
  firm: boolean;
  created_at: Date;
  due_at: Date | null;
}

/** Carries out an action whose wait is over. A `TercetError` marks it as failed. */
export type Apply<Payload> = (
  ctx: Context,
  trx: Trx,
  account: AccountRow,
  action: ActionRow<Payload>,
) => Promise<void>;

export const actionById = (db: Db, id: string): Promise<ActionRow | undefined> =>
  db<ActionRow>('actions').where({ id }).first();

export const pendingActions = (db: Db, accountId: string) =>
  db<ActionRow>('actions').where({ account_id: accountId, status: 'pending' });

export const awaitsApproval = (action: ActionRow<unknown>) => action.needs_approval && !action.approved_at;

export const actionSecret = (id: string) => ({ name: `action/${id}` });

const LEAST_ACCOUNT_WAIT_HOURS = 48;

/** The longest wait of any wallet, so that a new wallet with no wait opens no short cut. */
export async function accountWaitHours(db: Db, accountId: string): Promise<number> {
  const waits = await db('wallets')
    .where({ account_id: accountId })
    .whereNotNull('seal')
    .pluck<number[]>('wait_hours');
  return waits.length === 0 ? 0 : Math.max(LEAST_ACCOUNT_WAIT_HOURS, ...waits);
}

export const presentAction = (row: ActionRow): Action => ({
  id: row.id,
  kind: row.kind,
  walletId: row.wallet_id,
  status: row.status,
  summary: row.summary,
  payment: actionPayment.optional().parse(row.payload.payment),
  waitHours: row.wait_hours,
  dueAt: row.due_at,
  awaitsApproval: awaitsApproval(row),
  firm: row.firm,
  createdAt: row.created_at,
});
