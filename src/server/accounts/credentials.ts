// The password and the email salt the login secret, encrypt every user key and key every seal, so all of
// those change in one transaction or not at all.
import * as api from '../../core/api/credentials.ts';
import type { BodyOf } from '../../core/api/route.ts';
import { TercetError } from '../../core/errors.ts';
import { actionSecret, type Apply } from '../actions/queries.ts';
import { schedule } from '../actions/schedule.ts';
import type { Context } from '../context.ts';
import { requireSecondFactor } from '../factors/require.ts';
import { endpoint } from '../http/endpoint.ts';
import { after, HOUR } from '../infra/clock.ts';
import type { Trx } from '../infra/database.ts';
import { queueMail } from '../infra/mail.ts';
import { readSecret } from '../infra/secrets.ts';
import { makeLink } from '../notices/links.ts';
import { alert } from '../notices/notify.ts';
import { discardUnsealed } from '../wallets/creation.ts';
import { sealedWalletsOf, type WalletRow } from '../wallets/queries.ts';
import { hashLoginSecret, recheckLoginSecret } from './login-secret.ts';
import { refuseWhileCredentialsChange } from './pending-change.ts';
import { accountByEmail, type AccountRow } from './queries.ts';
import { endSessions } from './sessions.ts';

type Change = Pick<BodyOf<typeof api.changeCredentials>, 'email' | 'wallets' | 'contacts'> & {
  loginHash: string;
};

const walletsUnderPassword = async (trx: Trx, accountId: string) =>
  (await sealedWalletsOf(trx, accountId)).filter((wallet) => !wallet.password_lost);

async function checkCoversEveryWallet(trx: Trx, accountId: string, given: Change['wallets']) {
  const wallets = await walletsUnderPassword(trx, accountId);
  const isCovered = ({ id, encrypted_user_key }: WalletRow) =>
    given.some((entry) => entry.id === id && !entry.encryptedUserKey === !encrypted_user_key);
  if (given.length !== wallets.length || !wallets.every(isCovered)) {
    throw new TercetError(
      'incomplete_change',
      'Send a new seal, and the key where there is one, for every wallet and no other.',
    );
  }
}

/** What any new password brings with it. */
export async function setLoginHash(trx: Trx, accountId: string, loginHash: string) {
  await trx('accounts').where({ id: accountId }).update({ login_hash: loginHash });
  await endSessions(trx, accountId);
  for (const wallet of await trx<WalletRow>('wallets').where({ account_id: accountId }).whereNull('seal')) {
    await discardUnsealed(trx, wallet);
  }
}

export const applyCredentials: Apply<unknown> = async (ctx, trx, account, action) => {
  const change = JSON.parse(`${await readSecret(ctx, trx, actionSecret(action.id))}`) as Change;
  if (change.email) {
    if (await accountByEmail(trx, change.email))
      throw new TercetError('email_taken', 'That address has an account by now.');
    await trx('accounts').where({ id: account.id }).update({ email: change.email });
  }
  await setLoginHash(trx, account.id, change.loginHash);
  for (const { id, seal, encryptedUserKey = null } of change.wallets) {
    await trx('wallets')
      .where({ id, account_id: account.id })
      .update({ seal, encrypted_user_key: encryptedUserKey });
  }
  for (const { id, seal } of change.contacts)
    await trx('contacts').where({ id, account_id: account.id }).update({ seal });
};

/** An address that has an account gets no link, and the requester cannot tell. */
async function askNewAddress(ctx: Context, trx: Trx, account: AccountRow, email: string, actionId: string) {
  const asked = `The Tercet account ${account.email} has asked to move to this address.`;
  const text = (await accountByEmail(trx, email))
    ? `${asked} It cannot, because this address has an account of its own.`
    : `${asked} To approve it:\n${await makeLink(ctx, trx, { purpose: 'approve', email, accountId: account.id, actionId })}`;
  // Counts as a notice, so that an owner can leave a mailbox that has been closed.
  await queueMail(ctx, trx, { to: email, subject: 'Tercet: confirm your new address', text }, actionId);
}

export const credentialEndpoints = [
  endpoint(api.startCredentialsChange, async (call) => {
    const { ctx, caller } = call;
    await refuseWhileCredentialsChange(ctx.db, caller.accountId);
    await requireSecondFactor(call, caller.accountId, call.body);
    return call.transact(async (trx, account) => {
      const may_change_credentials_until = after(ctx.clock.wallNow(), HOUR);
      await trx('sessions').where({ id: caller.sessionId }).update({ may_change_credentials_until });
      await alert(ctx, trx, account, {
        type: 'key_released',
        subject: 'the encrypted keys were fetched',
        text: 'The encrypted user keys of all wallets were fetched, to change the password or the email.',
      });
      const wallets = await walletsUnderPassword(trx, account.id);
      return {
        wallets: wallets.map((row) => ({
          id: row.id,
          encryptedUserKey: row.encrypted_user_key ?? undefined,
        })),
      };
    });
  }),

  endpoint(api.changeCredentials, async (call) => {
    const { ctx, caller, body } = call;
    await recheckLoginSecret(call, caller.accountId, body.currentLoginSecret);
    const loginHash = await hashLoginSecret(body.loginSecret);
    return call.transact(async (trx, account) => {
      const granted = await trx('sessions')
        .where({ id: caller.sessionId })
        .where('may_change_credentials_until', '>', ctx.clock.wallNow())
        .update({ may_change_credentials_until: null });
      if (!granted) throw new TercetError('not_authorized', 'Start the change with a second factor first.');
      await refuseWhileCredentialsChange(trx, account.id);
      await checkCoversEveryWallet(trx, account.id, body.wallets);

      const email = body.email === account.email ? undefined : body.email;
      const change: Change = { email, loginHash, wallets: body.wallets, contacts: body.contacts };
      const action = await schedule(ctx, trx, account, {
        kind: 'credentials',
        // The service cannot see whether the password behind a new login secret is the same.
        summary: email
          ? `Change the email to ${email}, and with it perhaps the password.`
          : 'Change the password.',
        secret: Buffer.from(JSON.stringify(change)),
        approver: email,
      });
      if (email) await askNewAddress(ctx, trx, account, email, action.id);
      return action;
    });
  }),
];
