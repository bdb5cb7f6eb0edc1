-- Whatever the master key encrypts: service keys, authenticator secrets, webhook secrets and unsent mail.
create table secrets (
  name text primary key,
  context text not null,
  ciphertext bytea not null,
  expires_at timestamptz
);
create index on secrets (expires_at) where expires_at is not null;

create table throttles (
  key varchar(255) primary key,
  points integer not null default 0,
  expire bigint
);

create table mails (
  id uuid primary key,
  topic uuid,
  attempts integer not null default 0,
  due_at timestamptz,
  created_at timestamptz not null,
  -- When the mail server first put off its recipient.
  deferred_at timestamptz,
  sent_at timestamptz
);
create index on mails (due_at) where due_at is not null;
create index on mails (topic) where topic is not null;

create table accounts (
  id uuid primary key,
  email text not null unique,
  login_hash text not null,
  -- The last accepted authenticator step; null until one is enrolled.
  totp_step bigint,
  frozen_at timestamptz,
  heir_email text,
  heir_wait_days integer,
  event_seq bigint not null default 0,
  created_at timestamptz not null
);
create index on accounts (heir_email) where heir_email is not null;

create table sessions (
  id uuid primary key,
  account_id uuid not null references accounts,
  token_hash bytea not null unique,
  standing text not null check (standing in ('enrolling', 'recovering', 'proved')),
  may_change_credentials_until timestamptz,
  ip text not null,
  user_agent text not null,
  created_at timestamptz not null,
  last_seen_at timestamptz not null
);
create index on sessions (account_id);

create table browsers (
  account_id uuid not null references accounts,
  token_hash bytea not null,
  primary key (account_id, token_hash)
);

create table recovery_codes (
  account_id uuid not null references accounts,
  code_hash bytea not null,
  primary key (account_id, code_hash)
);

create table passkeys (
  id uuid primary key,
  account_id uuid not null references accounts,
  name text not null,
  credential_id text not null,
  public_key bytea not null,
  counter bigint not null,
  created_at timestamptz not null,
  unique (account_id, credential_id)
);

create table challenges (
  challenge text primary key,
  account_id uuid not null references accounts,
  purpose text not null,
  expires_at timestamptz not null
);

create table contacts (
  id uuid primary key,
  account_id uuid not null references accounts,
  name text not null,
  address text not null,
  seal text not null,
  unique (account_id, address)
);

create table wallets (
  id uuid primary key,
  account_id uuid not null references accounts,
  name text not null,
  descriptor text not null,
  encrypted_user_key text,
  seal text,
  -- Set by a password reset: the seal and the user key belong to the lost password.
  password_lost boolean not null default false,
  daily_limit bigint not null check (daily_limit >= 0),
  withdrawal_limit bigint check (withdrawal_limit >= 0),
  allow_list text[],
  wait_hours integer not null check (wait_hours between 0 and 720),
  -- Null follows the account's address.
  approver_email text,
  daily_digest boolean not null,
  next_receive_index integer not null default 0,
  shown_receive_index integer,
  drilled_at timestamptz,
  created_at timestamptz not null
);
create index on wallets (account_id);
create index on wallets using hash (descriptor);

create table trusted_approvers (
  account_id uuid not null references accounts,
  email text not null,
  primary key (account_id, email)
);

create table tokens (
  id uuid primary key,
  account_id uuid not null references accounts,
  wallet_id uuid not null references wallets,
  name text not null,
  token_hash bytea not null unique,
  scopes text[] not null,
  daily_limit bigint,
  allow_list text[],
  allowed_ips text[],
  created_at timestamptz not null,
  expires_at timestamptz not null,
  last_used_at timestamptz,
  revoked_at timestamptz
);
create index on tokens (account_id);

create table withdrawals (
  id uuid primary key,
  seq bigint generated always as identity,
  account_id uuid not null references accounts,
  wallet_id uuid not null references wallets,
  status text not null check (status in (
    'draft', 'authorized', 'waiting', 'signed', 'broadcast', 'confirmed', 'cancelled', 'expired', 'replaced')),
  signer text not null check (signer in ('user', 'backup')),
  allow_wait boolean not null,
  -- The txid with every scriptSig emptied: a miner cannot change it.
  intent_id text not null,
  psbt text not null,
  -- Recipients, change, fee, coins and broken rules, as the API shows them.
  reading jsonb not null,
  vsize integer not null,
  change_indexes integer[] not null,
  replaces uuid references withdrawals,
  replaced_by uuid references withdrawals,
  token_id uuid references tokens,
  authorized_session_id uuid,
  -- Held while the withdrawal waits.
  first_signed_psbt text,
  raw bytea,
  signed_txid text,
  txid text,
  -- What it took from the daily limit.
  counted bigint check (counted >= 0),
  signed_at timestamptz,
  attempts integer not null default 0,
  due_at timestamptz,
  broadcast_problem text,
  created_at timestamptz not null,
  expires_at timestamptz,
  check ((raw is not null) = (status in ('signed', 'broadcast', 'confirmed', 'replaced')))
);
create index on withdrawals (wallet_id, seq);
create index on withdrawals (wallet_id, intent_id);
create index on withdrawals (wallet_id, status);
create index on withdrawals (wallet_id, signed_at) include (counted, token_id) where counted > 0;
create index on withdrawals (signed_txid) where signed_txid is not null;
create index on withdrawals (due_at) where due_at is not null;
create index on withdrawals (expires_at) where expires_at is not null;

create table actions (
  id uuid primary key,
  seq bigint generated always as identity,
  account_id uuid not null references accounts,
  wallet_id uuid references wallets,
  kind text not null,
  summary text not null,
  payload jsonb not null,
  status text not null check (status in ('pending', 'applied', 'cancelled', 'expired', 'failed')),
  wait_hours integer not null,
  needs_approval boolean not null,
  approved_at timestamptz,
  -- Proved by the backup key and a second factor: neither a link nor a freeze cancels it.
  firm boolean not null,
  created_at timestamptz not null,
  -- Null until its notices are with the mail server.
  due_at timestamptz
);
create index on actions (account_id, seq);
create index on actions (due_at) where status = 'pending';

create table links (
  token_hash bytea primary key,
  purpose text not null,
  email text not null,
  account_id uuid references accounts,
  action_id uuid references actions,
  -- Null lasts as long as its action is pending.
  expires_at timestamptz
);
create index on links (account_id);
create index on links (action_id) where action_id is not null;
create index on links (expires_at);

create table digest_lines (
  seq bigint generated always as identity primary key,
  wallet_id uuid not null references wallets,
  text text not null,
  created_at timestamptz not null
);
create index on digest_lines (created_at);

create table idempotency_keys (
  key_hash bytea primary key,
  fingerprint text not null,
  answer json,
  expires_at timestamptz not null
);
create index on idempotency_keys (expires_at);

create table events (
  account_id uuid not null references accounts,
  seq bigint not null,
  id uuid not null unique,
  wallet_id uuid,
  type text not null,
  data jsonb not null,
  created_at timestamptz not null,
  primary key (account_id, seq)
);
create index on events (wallet_id, seq) where wallet_id is not null;
create index on events (account_id, seq) where type not like 'deposit.%';

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% is append-only', tg_table_name;
end $$;
create trigger append_only before update or delete or truncate on events
  for each statement execute function refuse_change();
