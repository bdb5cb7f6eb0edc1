import { TercetError } from '../../core/errors.ts';
import { pendingActions } from '../actions/queries.ts';
import type { Db } from '../infra/database.ts';

/** Whatever was sealed meanwhile would be left under the old password. */
export async function refuseWhileCredentialsChange(db: Db, accountId: string) {
  if (await pendingActions(db, accountId).whereIn('kind', ['credentials', 'password_reset']).first()) {
    throw new TercetError(
      'change_pending',
      'A change of password or email is waiting. Let it finish, or cancel it.',
    );
  }
}
