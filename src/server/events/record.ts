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
export async function recordEvents(
  ctx: Context,
  trx: Trx,
  accountId: string,
  events: Omit<NewEvent, 'accountId'>[],
) {
  if (events.length === 0) return;
  await trx.raw(
    `with numbered as (update accounts set event_seq = event_seq + :count where id = :accountId returning event_seq)
     insert into events (account_id, seq, id, wallet_id, type, data, created_at)
     select :accountId, event_seq - :count + nth, gen_random_uuid(), cast(event->>'walletId' as uuid),
            event->>'type', event->'data', :now
     from numbered, jsonb_array_elements(:events) with ordinality as given(event, nth)`,
    { accountId, count: events.length, events: JSON.stringify(events), now: ctx.clock.now() },
  );
  ctx.jobs.wakeAfter(trx, 'webhooks');
}

export const recordEvent = (ctx: Context, trx: Trx, { accountId, ...event }: NewEvent) =>
  recordEvents(ctx, trx, accountId, [event]);
