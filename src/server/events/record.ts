import { randomUUID } from 'node:crypto';
import type { Context } from '../context.ts';
import type { Trx } from '../infra/database.ts';

export interface EventRow {
  account_id: string;
  seq: string;
  id: string;
  wallet_id: string | null;
  type: string;
  data: Record<string, unknown>;
  created_at: Date;
}

interface NewEvent {
  accountId: string;
  walletId?: string | null;
  type: `${'deposit' | 'withdrawal' | 'security'}.${string}`;
  /** JSON, and never a secret: tokens and webhooks read it. */
  data: Record<string, unknown>;
}

/** Numbering on the account's row makes events commit in order, so a reader that resumes misses none. */
export async function recordEvent(ctx: Context, trx: Trx, { accountId, walletId, type, data }: NewEvent) {
  await trx.raw(
    `with numbered as (update accounts set event_seq = event_seq + 1 where id = ? returning id, event_seq)
     insert into events (account_id, seq, id, wallet_id, type, data, created_at)
     select id, event_seq, ?, ?, ?, ?, ? from numbered`,
    [accountId, randomUUID(), walletId ?? null, type, JSON.stringify(data), ctx.clock.now()],
  );
  ctx.jobs.wakeAfter(trx, 'webhooks');
}
