import { toSatPerVb } from '../../core/amounts.ts';
import { getChain, listCoins, listHistory } from '../../core/api/ledger.ts';
import { derive } from '../../core/descriptor.ts';
import { endpoint } from '../http/endpoint.ts';
import type { Db } from '../infra/database.ts';
import { pageSize, seqCursor, toPage, type PageQuery } from '../infra/paging.ts';
import { descriptorOf, ownedWallet } from '../wallets/queries.ts';
import { chainState, TIP_HEIGHT } from './chain-state.ts';
import type { AddressRow, CoinRow, TransactionRow } from './rows.ts';

const MAX_UNREADABLE_SHOWN = 20;

type Listed<Row> = Row & { seq: string; confirmations: number };

function newestFirst(db: Db, table: string, walletId: string, query: PageQuery) {
  const before = seqCursor(query);
  const rows = db({ t: table })
    .select(
      't.*',
      db.raw(`greatest(${TIP_HEIGHT} - t.height + 1, (t.height is not null)::int) as confirmations`),
    )
    .where({ wallet_id: walletId })
    .orderBy('seq', 'desc')
    .limit(pageSize(query) + 1);
  return before === undefined ? rows : rows.where('seq', '<', before);
}

export const ledgerEndpoints = [
  endpoint(getChain, async ({ ctx }) => {
    const { minSatPerKvb, estimates, ...state } = await chainState(ctx, ctx.db);
    return {
      ...state,
      minFeeRate: toSatPerVb(minSatPerKvb),
      estimates: estimates.map(({ blocks, satPerKvb }) => ({ blocks, feeRate: toSatPerVb(satPerKvb) })),
    };
  }),

  endpoint(listHistory, async ({ ctx, caller, params, query }) => {
    const wallet = await ownedWallet(ctx.db, caller, params.id);
    const rows = (await newestFirst(ctx.db, 'ledger_transactions', wallet.id, query).select(
      ctx.db.raw(`(select id from withdrawals w
                   where w.wallet_id = t.wallet_id and w.intent_id = t.intent_id and w.raw is not null
                   limit 1) as withdrawal_id`),
    )) as Listed<TransactionRow & { withdrawal_id: string | null }>[];
    const unreadable = await ctx
      .db<AddressRow>('ledger_addresses')
      .whereRaw('wallet_id = ? and unreadable', [wallet.id])
      .limit(MAX_UNREADABLE_SHOWN);
    const page = toPage(
      rows,
      query,
      (row) => row.seq,
      (row) => ({
        txid: row.txid,
        status: row.status,
        amount: BigInt(row.amount),
        fee: row.fee === null ? null : BigInt(row.fee),
        height: row.height,
        confirmations: row.confirmations,
        seenAt: row.seen_at,
        addresses: row.addresses,
        withdrawalId: row.withdrawal_id,
      }),
    );
    const addressAt = ({ branch, index }: AddressRow) =>
      derive(descriptorOf(ctx, wallet), branch, index).address;
    return { ...page, unreadableAddresses: unreadable.map(addressAt) };
  }),

  endpoint(listCoins, async ({ ctx, caller, params, query }) => {
    const wallet = await ownedWallet(ctx.db, caller, params.id);
    const rows = (await newestFirst(ctx.db, 'ledger_coins', wallet.id, query).whereNull(
      'spent_by',
    )) as Listed<CoinRow>[];
    return toPage(
      rows,
      query,
      (row) => row.seq,
      ({ txid, vout, amount, address, branch, index, confirmations }) => ({
        txid,
        vout,
        amount: BigInt(amount),
        address,
        branch,
        index,
        confirmations,
      }),
    );
  }),
];
