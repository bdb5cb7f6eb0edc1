-- One row: which instance watches the chain, and what it last learned.
create table ledger_state (
  single boolean primary key default true check (single),
  lease_token uuid,
  lease_until timestamptz not null default '-infinity',
  connected boolean not null default false,
  synced_at timestamptz,
  -- Any instance asks for a sync by raising the first; the watcher raises the second to match.
  syncs_asked bigint not null default 0,
  syncs_done bigint not null default 0,
  min_sat_per_kvb integer not null default 1000,
  estimates jsonb not null default '[]'
);
insert into ledger_state default values;

-- An unbroken run of checked headers that ends at the tip.
create table ledger_blocks (
  height integer primary key,
  hash text not null,
  previous_hash text not null,
  merkle_root text not null,
  -- Seconds since 1970.
  time bigint not null,
  bits bigint not null
);

create table ledger_addresses (
  wallet_id uuid not null references wallets,
  branch smallint not null,
  index integer not null,
  scripthash text collate "C" not null unique,
  -- The Electrum status of the history that the ledger has taken in.
  status text,
  -- The watcher has not picked it up yet.
  is_new boolean not null default true,
  -- The server refuses its history, or gives one that leaves out proved transactions.
  unreadable boolean not null default false,
  primary key (wallet_id, branch, index)
);
create index on ledger_addresses (scripthash) where is_new;
create index on ledger_addresses (wallet_id) where unreadable;

create table ledger_raw (
  txid text collate "C" primary key,
  raw bytea not null
);

create table ledger_transactions (
  wallet_id uuid not null references wallets,
  txid text collate "C" not null,
  seq bigint generated always as identity,
  intent_id text collate "C" not null,
  status text not null check (status in ('pending', 'confirmed', 'reversed')),
  height integer check ((height is not null) = (status = 'confirmed')),
  -- Its block has left the chain, and its fate is not known yet.
  orphaned boolean not null,
  was_mined boolean not null,
  coinbase boolean not null,
  vsize integer not null,
  amount bigint not null,
  fee bigint,
  addresses jsonb not null,
  seen_at timestamptz not null,
  primary key (wallet_id, txid)
);
create index on ledger_transactions (wallet_id, seq);
create index on ledger_transactions (intent_id);
create index on ledger_transactions (height);
create index on ledger_transactions (wallet_id) where status = 'pending';
create index on ledger_transactions (wallet_id) where orphaned;

-- Every input of every transaction that is not reversed. The key forbids a double spend.
create table ledger_spends (
  wallet_id uuid not null,
  txid text collate "C" not null,
  vout bigint not null,
  spender text collate "C" not null,
  primary key (wallet_id, txid, vout)
);
create index on ledger_spends (spender);

-- The wallet's outputs in transactions that are not reversed.
create table ledger_coins (
  wallet_id uuid not null,
  txid text collate "C" not null,
  vout integer not null,
  seq bigint generated always as identity,
  amount bigint not null,
  branch smallint not null,
  index integer not null,
  address text not null,
  height integer,
  coinbase boolean not null,
  own_change boolean not null,
  spent_by text collate "C",
  primary key (wallet_id, txid, vout)
);
create index on ledger_coins (wallet_id, branch, index);
create index on ledger_coins (wallet_id, seq) where spent_by is null;
create index on ledger_coins (wallet_id, height) where coinbase and spent_by is null;

-- Sums of unspent coins. `own_change` is part of `unconfirmed`.
create table ledger_balances (
  wallet_id uuid primary key references wallets,
  confirmed bigint not null,
  unconfirmed bigint not null,
  own_change bigint not null
);
