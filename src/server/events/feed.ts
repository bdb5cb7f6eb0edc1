import * as api from '../../core/api/events.ts';
import { endpoint } from '../http/endpoint.ts';
import { pageSize, seqCursor } from '../infra/paging.ts';
import { ownedWallet } from '../wallets/queries.ts';
import type { EventRow } from './record.ts';

/** As JSON: the same in the feed and in a webhook. */
export const eventJson = (row: EventRow) => ({
  id: row.id,
  type: row.type,
  sequence: Number(row.seq),
  timestamp: row.created_at.toISOString(),
  walletId: row.wallet_id,
  data: row.data,
});

export const feedEndpoints = [
  endpoint(api.listEvents, async ({ ctx, caller, query }) => {
    const cursor = seqCursor(query) ?? '0';
    const rows = ctx.db<EventRow>('events').where({ account_id: caller.accountId }).where('seq', '>', cursor);
    if (caller.kind === 'token') rows.where({ wallet_id: caller.walletId });
    if (query.walletId) rows.where({ wallet_id: (await ownedWallet(ctx.db, caller, query.walletId)).id });
    if (query.topic) rows.where('type', 'like', `${query.topic}.%`);

    const found = await rows.orderBy('seq').limit(pageSize(query) + 1);
    const shown = found.slice(0, pageSize(query));
    return {
      items: shown.map((row) => api.event.parse(eventJson(row))),
      nextCursor: shown.at(-1)?.seq ?? cursor,
      hasMore: found.length > shown.length,
    };
  }),
];
