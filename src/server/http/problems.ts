import { STATUS_CODES } from 'node:http';
import type { ErrorRequestHandler } from 'express';
import { TercetError } from '../../core/errors.ts';
import type { Context } from '../context.ts';

/** Any other refusal is 422: the request was understood and cannot be done. */
const CODES_BY_STATUS: Record<number, string[]> = {
  400: ['invalid_request', 'invalid_link'],
  401: ['not_authenticated', 'invalid_credentials', 'second_factor_required', 'invalid_code'],
  403: [
    'bad_origin',
    'enrolment_required',
    'session_required',
    'insufficient_scope',
    'ip_not_allowed',
    'not_authorized',
    'policy_refused',
    'account_frozen',
    'sign_up_closed',
  ],
  404: ['not_found'],
  408: ['request_timeout'],
  409: [
    'already_enrolled',
    'already_sealed',
    'not_sealed',
    'wallet_retired',
    'wrong_state',
    'change_pending',
    'coins_busy',
    'input_reserved',
    'input_spent',
    'gap_limit',
    'request_in_progress',
  ],
  413: ['body_too_large'],
  415: ['unsupported_media_type'],
  429: ['too_many_attempts', 'rate_limited'],
  500: ['internal_error'],
  503: ['chain_unavailable', 'signing_stopped', 'busy'],
};

const statusOf = (code: string) =>
  Number(Object.entries(CODES_BY_STATUS).find(([, codes]) => codes.includes(code))?.[0] ?? 422);

/** Also the answer for another account's record, so that ids cannot be probed. */
export const notFound = (what: string) => new TercetError('not_found', `There is no such ${what}.`);

/** The one place where errors become RFC 9457 answers. */
export const answerProblems =
  (ctx: Context): ErrorRequestHandler =>
  (err: unknown, _req, res, next) => {
    if (res.headersSent) return next(err);
    const { code, message, details } = asRefusal(ctx, err, res.get('Request-Id'));
    const status = statusOf(code);
    res.locals.code = code;
    if (typeof details.retryAfter === 'number') res.set('Retry-After', `${details.retryAfter}`);
    res
      .status(status)
      .type('application/problem+json')
      .json({ ...details, title: STATUS_CODES[status], status, code, detail: message });
  };

function asRefusal(ctx: Context, err: unknown, requestId?: string): TercetError {
  if (err instanceof TercetError) return err;
  if (err instanceof URIError) return new TercetError('invalid_request', 'The URL is not validly encoded.');
  ctx.log.error({ err, requestId }, 'A request failed');
  return new TercetError('internal_error', 'The service failed. It is safe to repeat the request.', {
    requestId,
  });
}
