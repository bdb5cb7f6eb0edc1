import { after, DAY } from '../infra/clock.ts';
import type { Db } from '../infra/database.ts';

export interface Allowance {
  remaining: bigint;
  /** When `remaining` next grows; `null` if it never will. */
  nextFreeAt: Date | null;
}

/** What a rolling 24-hour limit still allows, for a wallet or for one of its tokens. */
export async function allowanceOf(
  db: Db,
  now: Date,
  limit: bigint,
  walletId: string,
  tokenId?: string,
): Promise<Allowance> {
  // `newer` is what will still count once this withdrawal has left the window.
  const { rows } = await db.raw<{ rows: { used: string | null; frees: Date | null }[] }>(
    `select sum(counted) as used, min(signed_at) filter (where newer < :limit) as frees
     from (
       select counted, signed_at, sum(counted) over (order by signed_at desc rows unbounded preceding) - counted as newer
       from withdrawals
       where wallet_id = :walletId and counted > 0 and signed_at > :since
         and (cast(:tokenId as uuid) is null or token_id = :tokenId)
     ) recent`,
    { limit: `${limit}`, walletId, tokenId: tokenId ?? null, since: after(now, -DAY) },
  );
  const used = BigInt(rows[0]!.used ?? 0);
  const { frees } = rows[0]!;
  return { remaining: used < limit ? limit - used : 0n, nextFreeAt: frees && after(frees, DAY) };
}
