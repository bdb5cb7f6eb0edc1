import type { Trx } from '../infra/database.ts';
import type { AccountRow } from './queries.ts';

/**
 * The one lock. Every write about an account or its wallets takes it first, so limits, reservations, freezes
 * and event numbers cannot race, and there is no lock order to get wrong.
 */
export async function lockAccount(trx: Trx, id: string): Promise<AccountRow> {
  return (await trx<AccountRow>('accounts').where({ id }).forNoKeyUpdate().first())!;
}
