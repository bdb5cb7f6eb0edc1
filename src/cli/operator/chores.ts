// The commands that are one call each.
import { email } from '../../core/api/fields.ts';
import { TercetError } from '../../core/errors.ts';
import { invite } from '../../server/accounts/invitations.ts';
import { migrate } from '../../server/infra/database.ts';
import { changeInstallation, readInstallation, type Installation } from '../../server/infra/installation.ts';
import { tell, withContext, withDatabase, withMigrated } from './session.ts';

const SIGN_UP = {
  open: 'Sign-up is open to anyone.',
  invitation: 'Sign-up is by invitation.',
  closed: 'Sign-up is closed.',
};

export const applyMigrations = () =>
  withDatabase(async (db) => {
    for (const name of await migrate(db)) tell(`Applied ${name}`);
    tell('The database is up to date.');
  });

export const setSignUp = (mode?: Installation['sign_up']) =>
  withMigrated(async (db) => {
    if (mode) await changeInstallation(db, { sign_up: mode });
    tell(SIGN_UP[(await readInstallation(db)).sign_up]);
  });

export function sendInvitation(typed: string) {
  const address = email.safeParse(typed).data;
  if (!address) throw new TercetError('invalid_request', 'That is not one email address.');
  return withContext(async (ctx) => {
    await invite(ctx, address);
    tell(`${address} is invited. The running service sends the mail.`);
  });
}

export const setSigning = (change?: 'stop' | 'resume') =>
  withMigrated(async (db) => {
    if (change) await changeInstallation(db, { signing_stopped_at: change === 'stop' ? new Date() : null });
    const since = (await readInstallation(db)).signing_stopped_at;
    tell(since ? `Signing is stopped, since ${since.toISOString()}.` : 'The service signs.');
  });
