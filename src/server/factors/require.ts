import type { SecondFactor } from '../../core/api/fields.ts';
import { TercetError } from '../../core/errors.ts';
import { knownBrowser } from '../accounts/browsers.ts';
import { PER_NETWORK } from '../accounts/login-secret.ts';
import { whereFrom } from '../accounts/sessions.ts';
import { recordEvent } from '../events/record.ts';
import type { Visit } from '../http/endpoint.ts';
import { clientNetwork } from '../http/origin.ts';
import { throttleGuess } from '../infra/throttle.ts';
import { spendCode, wrongCode } from './authenticator.ts';
import { offerPasskeyChallenge, spendAssertion } from './passkeys.ts';

// Three codes are live at once, so a day's 30 guesses succeed about once in 11,000 days.
const PER_QUARTER_HOUR = { name: 'code', most: 10, seconds: 15 * 60 };
const PER_DAY = { name: 'code-day', most: 30, seconds: 24 * 3600 };

/** Each has its own count of wrong codes, so that a thief with one cannot shut the owner out of another. */
type FirstProof = 'password' | 'mailbox' | 'backup key';

/** Uses up a second factor for this one request. Call it outside a transaction: a rollback must not refund it. */
export async function requireSecondFactor(
  visit: Visit,
  accountId: string,
  { otp, passkey }: SecondFactor,
  firstProof: FirstProof = 'password',
) {
  const { ctx, req } = visit;
  if (passkey) {
    if (await spendAssertion(ctx, accountId, visit.fingerprint(), passkey)) return;
    await auditRefusal(visit, accountId);
    throw new TercetError('invalid_code', 'The passkey was not accepted for this request. Try again.');
  }
  if (!otp) {
    const passkeyOptions = await offerPasskeyChallenge(ctx, accountId, visit.fingerprint());
    throw new TercetError('second_factor_required', 'Give a code from your authenticator.', {
      passkeyOptions,
    });
  }

  const guesser = `${accountId} ${firstProof} ${await knownBrowser(visit, ctx.db, accountId)}`;
  const right = await throttleGuess(
    ctx,
    [
      [PER_NETWORK, clientNetwork(req)],
      [PER_QUARTER_HOUR, guesser],
      [PER_DAY, guesser],
    ],
    () => spendCode(ctx, accountId, otp),
  );
  if (right) return;
  await auditRefusal(visit, accountId);
  throw wrongCode();
}

function auditRefusal({ ctx, req }: Visit, accountId: string) {
  const from = whereFrom(req);
  const data = { summary: `A wrong second factor was given from ${from.ip}.`, ...from };
  return ctx.db.transaction((trx) =>
    recordEvent(ctx, trx, { accountId, type: 'security.factor_refused', data }),
  );
}
