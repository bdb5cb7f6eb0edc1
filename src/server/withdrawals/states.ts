import type { WithdrawalStatus } from '../../core/api/withdrawals.ts';
import { lockAccount } from '../accounts/lock.ts';
import { actionById } from '../actions/queries.ts';
import { endAction } from '../actions/schedule.ts';
import type { Context } from '../context.ts';
import { recordEvent } from '../events/record.ts';
import type { Db, Trx } from '../infra/database.ts';
import { UNSIGNED, withdrawals, type BriefWithdrawal, type WithdrawalRow } from './queries.ts';

export function recordState(ctx: Context, trx: Trx, row: BriefWithdrawal) {
  const { recipients, fee } = row.reading;
  return recordEvent(ctx, trx, {
    accountId: row.account_id,
    walletId: row.wallet_id,
    type: `withdrawal.${row.status}`,
    data: { withdrawalId: row.id, status: row.status, txid: row.txid ?? undefined, recipients, fee },
  });
}

/** Every change of state goes through here, under the account's lock, so each has its event. */
export async function moveTo(
  ctx: Context,
  trx: Trx,
  row: BriefWithdrawal,
  status: WithdrawalStatus,
  columns: Partial<WithdrawalRow> = {},
): Promise<WithdrawalRow> {
  const [moved] = await withdrawals(trx)
    .where({ id: row.id })
    .update({ ...columns, status })
    .returning('*');
  if (status !== row.status || moved!.txid !== row.txid) await recordState(ctx, trx, moved!);
  return moved!;
}

/** Frees the coins of withdrawals that the service has not signed. */
export async function endUnsigned(
  ctx: Context,
  trx: Trx,
  rows: BriefWithdrawal[],
  status: 'cancelled' | 'expired',
) {
  for (const row of rows) {
    await moveTo(ctx, trx, row, status, { first_signed_psbt: null, expires_at: null });
    const action = row.status === 'waiting' ? await actionById(trx, row.id) : undefined;
    if (action) await endAction(ctx, trx, action, status);
  }
}

const overdue = (ctx: Context, db: Db) =>
  withdrawals(db).whereIn('status', UNSIGNED).where('expires_at', '<=', ctx.clock.now());

export async function expireDraftsOf(ctx: Context, trx: Trx, accountId: string) {
  await endUnsigned(ctx, trx, await overdue(ctx, trx).where({ account_id: accountId }), 'expired');
}

export async function expireDrafts(ctx: Context) {
  for (const accountId of await overdue(ctx, ctx.db).distinct().pluck('account_id')) {
    await ctx.db.transaction(async (trx) => {
      await lockAccount(trx, accountId);
      await expireDraftsOf(ctx, trx, accountId);
    });
  }
}
