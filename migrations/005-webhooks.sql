-- Written on every request and worthless after a crash, so it is spared the write-ahead log.
create unlogged table request_counts (like throttles including all);

create table webhooks (
  id uuid primary key,
  account_id uuid not null references accounts,
  -- Null is every wallet, and the events of the account itself.
  wallet_id uuid references wallets,
  url text not null,
  topics text[] not null,
  enabled boolean not null default true,
  -- Failed attempts since the last success. They earn the whole receiver a pause.
  failures integer not null default 0,
  paused_until timestamptz,
  -- One instance at a time calls a receiver.
  leased_until timestamptz,
  created_at timestamptz not null
);
create index on webhooks (account_id);

create table webhook_deliveries (
  id uuid primary key default gen_random_uuid(),
  seq bigint generated always as identity,
  webhook_id uuid not null references webhooks on delete cascade,
  -- Null for a test.
  event_id uuid,
  type text not null,
  status text not null default 'pending' check (status in ('pending', 'delivered', 'failed')),
  attempts integer not null default 0,
  -- The latest attempts, newest first, as the API shows them.
  log jsonb not null default '[]',
  due_at timestamptz,
  created_at timestamptz not null,
  check ((due_at is not null) = (status = 'pending'))
);
create index on webhook_deliveries (webhook_id, seq);
create index on webhook_deliveries (webhook_id, due_at, seq) where due_at is not null;
create index on webhook_deliveries (created_at);
