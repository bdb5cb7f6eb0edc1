import type { AccountRow, Owner } from '../accounts/queries.ts';
import type { Db } from '../infra/database.ts';
import type { WalletRow } from '../wallets/queries.ts';

/**
 * The owner and the approvers who may freeze the account and cancel its actions. An approver gains that only
 * after the account's wait. Otherwise malware could name its own mailbox on a new wallet and keep a veto for good.
 */
export async function guardiansOf(db: Db, account: AccountRow): Promise<string[]> {
  const approvers = await db('trusted_approvers')
    .where({ account_id: account.id })
    .whereIn('email', db('wallets').where({ account_id: account.id }).select('approver_email'))
    .pluck<string[]>('email');
  return [...new Set([account.email, ...approvers])];
}

export const approverOf = (account: Owner, wallet: WalletRow) => wallet.approver_email ?? account.email;
