import { TercetError } from '../../core/errors.ts';
import type { Context } from '../context.ts';
import { after, DAY } from '../infra/clock.ts';
import type { Db } from '../infra/database.ts';
import { readInstallation } from '../infra/installation.ts';
import { queueMail } from '../infra/mail.ts';
import { makeLink } from '../notices/links.ts';
import { accountByEmail } from './queries.ts';

const INVITATION_DAYS = 14;

export const signUpClosed = () =>
  new TercetError('sign_up_closed', 'This service takes no new accounts. Ask whoever runs it.');

export async function maySignUp(ctx: Context, db: Db, email: string): Promise<boolean> {
  const { sign_up } = await readInstallation(db);
  if (sign_up !== 'invitation') return sign_up === 'open';
  return Boolean(await db('invitations').where({ email }).where('expires_at', '>', ctx.clock.now()).first());
}

/** For the operator alone, since its errors tell who has an account. */
export function invite(ctx: Context, email: string) {
  return ctx.db.transaction(async (trx) => {
    if (await accountByEmail(trx, email))
      throw new TercetError('wrong_state', `${email} has an account already.`);
    const expires_at = after(ctx.clock.now(), INVITATION_DAYS * DAY);
    await trx('invitations').insert({ email, expires_at }).onConflict('email').merge();
    if (!(await maySignUp(ctx, trx, email))) {
      throw new TercetError('sign_up_closed', 'Sign-up is closed. First run: tercet sign-up invitation');
    }
    const link = await makeLink(ctx, trx, { purpose: 'sign_up', email });
    await queueMail(ctx, trx, {
      to: email,
      subject: 'Tercet: you are invited',
      text: `You may open an account at ${ctx.publicUrl} in the next ${INVITATION_DAYS} days. To choose a password, open this link within a day, or later sign up there with this address:\n\n${link}`,
    });
  });
}
