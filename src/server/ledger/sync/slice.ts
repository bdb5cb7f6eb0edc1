// Step 3: reads the part of a wallet's ledger that an update can touch, and no more.
import { Transaction } from 'bitcoinjs-lib';
import { scripthashOf } from '../../../electrum/hashes.ts';
import type { Db } from '../../infra/database.ts';
import { rawTransactions } from '../coins.ts';
import { select, type AddressRow, type CoinRow, type TransactionRow } from '../rows.ts';
import type { Evidence } from './evidence.ts';
import { inputsOf, type Slice } from './reconcile.ts';

export async function readSlice(db: Db, walletId: string, { placed, gone }: Evidence): Promise<Slice> {
  const affected = new Map([...placed].map(([txid, { tx }]) => [txid, tx]));
  const inputs = [...affected.values()].flatMap(inputsOf);
  const related = await select<{ txid: string }>(
    db,
    `with recursive related (txid) as (
       select unnest(cast(:seeds as text[])) collate "C"
       union
       select spender from unnest(cast(:txids as text[]), cast(:vouts as bigint[])) as input (txid, vout)
       join ledger_spends using (txid, vout) where wallet_id = :walletId
       union
       select spender from related join ledger_spends using (txid) where wallet_id = :walletId)
     select txid from related`,
    {
      walletId,
      seeds: [...placed.keys(), ...gone],
      txids: inputs.map((input) => input.txid),
      vouts: inputs.map((input) => input.vout),
    },
  );
  const unread = related.map(({ txid }) => txid).filter((txid) => !affected.has(txid));
  for (const [txid, raw] of await rawTransactions(db, unread))
    affected.set(txid, Transaction.fromBuffer(raw));

  const transactions = [...affected.values()];
  const txids = [...new Set([...affected.keys(), ...transactions.flatMap(inputsOf).map(({ txid }) => txid)])];
  const scripthashes = transactions.flatMap((tx) => tx.outs.map((output) => scripthashOf(output.script)));
  const find = <Row>(table: string, column: string, values: string[]) =>
    select<Row>(db, 'select * from ?? where wallet_id = ? and ?? = any(?)', [
      table,
      walletId,
      column,
      values,
    ]);

  const rows = await find<TransactionRow>('ledger_transactions', 'txid', txids);
  const addresses = await find<AddressRow>('ledger_addresses', 'scripthash', scripthashes);
  const coins = new Map(rows.map((row) => [row.txid, [] as CoinRow[]]));
  for (const coin of await find<CoinRow>('ledger_coins', 'txid', txids)) coins.get(coin.txid)!.push(coin);
  return {
    walletId,
    affected,
    rows: new Map(rows.map((row) => [row.txid, row])),
    coins,
    paths: new Map(addresses.map(({ scripthash, branch, index }) => [scripthash, { branch, index }])),
  };
}
