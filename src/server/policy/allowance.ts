import { after, DAY } from '../infra/clock.ts';
import type { Question } from '../infra/questions.ts';

export interface Allowance {
  remaining: bigint;
  /** When `remaining` next grows; `null` if it never will. */
  nextFreeAt: Date | null;
}

/** What a rolling 24-hour limit still allows, for a wallet or for one of its tokens. */
export const allowanceOf = (
  now: Date,
  limit: bigint,
  walletId: string,
  tokenId?: string,
): Question<Allowance> => ({
  // `newer` is what will still count once this withdrawal has left the window.
  sql: `select sum(counted) as used, min(signed_at) filter (where newer < :limit) as frees
        from (
          select counted, signed_at, sum(counted) over (order by signed_at desc rows unbounded preceding) - counted as newer
          from withdrawals
          where wallet_id = :walletId and counted > 0 and signed_at > :since ${tokenId ? 'and token_id = :tokenId' : ''}
        ) recent`,
  values: { limit: `${limit}`, walletId, tokenId: tokenId ?? null, since: after(now, -DAY) },
  answer(row: { used: string | null; frees: Date | null }) {
    const used = BigInt(row.used ?? 0);
    return { remaining: used < limit ? limit - used : 0n, nextFreeAt: row.frees && after(row.frees, DAY) };
  },
});
