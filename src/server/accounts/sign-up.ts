import { randomUUID } from 'node:crypto';
import * as api from '../../core/api/accounts.ts';
import { recordEvent } from '../events/record.ts';
import { endpoint } from '../http/endpoint.ts';
import { findLink, invalidLink, makeLink } from '../notices/links.ts';
import { hashLoginSecret } from './login-secret.ts';
import { mailOnRequest } from './mail-on-request.ts';
import { presentAccount } from './present.ts';
import { accountByEmail, type AccountRow } from './queries.ts';
import { startSession, whereFrom } from './sessions.ts';

export const signUpEndpoints = [
  endpoint(api.signUp, (call) => {
    const { ctx } = call;
    const { email } = call.body;
    return mailOnRequest(call, email, async (trx) => {
      if (await accountByEmail(trx, email)) {
        return {
          subject: 'Tercet: you already have an account',
          text: `Someone tried to sign up with this address, which already has an account. Nothing has changed. To log in, go to ${ctx.publicUrl}`,
        };
      }
      const link = await makeLink(ctx, trx, { purpose: 'sign_up', email });
      return {
        subject: 'Tercet: confirm your address',
        text: `If you did not ask for a Tercet account, ignore this mail. To choose a password, open this link within a day:\n\n${link}`,
      };
    });
  }),

  endpoint(api.readSignUp, async ({ ctx, body }) => {
    const { email } = await findLink(ctx, ctx.db, body.token, ['sign_up']);
    return { email };
  }),

  endpoint(api.verifyAccount, async (call) => {
    const { ctx, body, req } = call;
    const { email } = await findLink(ctx, ctx.db, body.token, ['sign_up']);
    const login_hash = await hashLoginSecret(body.loginSecret);
    return ctx.db.transaction(async (trx) => {
      const [account] = await trx<AccountRow>('accounts')
        .insert({ id: randomUUID(), email, login_hash, created_at: ctx.clock.now() })
        .onConflict('email')
        .ignore()
        .returning('*');
      if (!account) throw invalidLink();
      await trx('links').where({ purpose: 'sign_up', email }).delete();
      await recordEvent(ctx, trx, {
        accountId: account.id,
        type: 'security.signed_up',
        data: { summary: 'The account was created.', ...whereFrom(req) },
      });
      await startSession(call, trx, account.id, 'enrolling');
      return presentAccount(trx, account, 'enrolling');
    });
  }),
];
