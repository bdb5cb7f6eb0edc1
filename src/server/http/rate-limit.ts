import type { Request } from 'express';
import { TercetError } from '../../core/errors.ts';
import { REQUESTS_PER_MINUTE } from '../../core/limits.ts';
import type { Context } from '../context.ts';
import { take, type Bucket } from '../infra/throttle.ts';
import type { Caller } from './caller.ts';
import { clientNetwork } from './origin.ts';

/** A caller with this many requests left is counted in Postgres only once for every `COUNTED_TOGETHER`. */
const FAR_FROM_LIMIT = 1000;
const COUNTED_TOGETHER = 20;
const MOST_TALLIES = 10_000;

/** Each token and session has a count of its own, so a stranger at the same address cannot use it up. */
export class RateLimit {
  /** Requests that this instance has let in and not counted yet. */
  readonly #tallies = new Map<string, { uncounted: number; until: number }>();

  constructor(private readonly ctx: Context) {}

  async count(req: Request, caller?: Caller) {
    const who = caller?.kind === 'token' ? caller.tokenId : (caller?.sessionId ?? clientNetwork(req));
    const tally = this.#tallies.get(who);
    const isCurrent = tally !== undefined && tally.until > Date.now();
    if (isCurrent && ++tally.uncounted < COUNTED_TOGETHER) return;
    this.#tallies.delete(who);

    const most = this.ctx.requestsPerMinute ?? REQUESTS_PER_MINUTE;
    const bucket: Bucket = [{ name: 'requests', table: 'request_counts', most, seconds: 60 }, who];
    const { left, refilledAt, retryAfter } = await take(this.ctx, bucket, isCurrent ? tally.uncounted : 1);
    if (retryAfter !== undefined) {
      const message = `The limit is ${most} requests a minute. Try again in ${retryAfter} s.`;
      throw new TercetError('rate_limited', message, { retryAfter });
    }
    if (left < FAR_FROM_LIMIT || this.#tallies.has(who)) return;
    if (this.#tallies.size >= MOST_TALLIES) this.#tallies.delete(this.#tallies.keys().next().value!);
    this.#tallies.set(who, { uncounted: 0, until: refilledAt });
  }
}
