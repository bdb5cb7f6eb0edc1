-- One row: what the database belongs to, and the operator's switches.
create table installation (
  single boolean primary key default true check (single),
  -- Both are set by the first start.
  network text,
  master_key_version text,
  sign_up text not null default 'open' check (sign_up in ('open', 'invitation', 'closed')),
  signing_stopped_at timestamptz,
  backed_up_at timestamptz,
  -- The key that opens the last backup.
  backup_key_version text
);
insert into installation default values;

-- Backups leave this row out, so a loaded one is not served until `tercet restore` has made it safe.
create table fit_to_serve (single boolean primary key default true check (single));
insert into fit_to_serve default values;

create table backed_up_wallets (wallet_id uuid primary key references wallets);

create table invitations (
  email text primary key,
  expires_at timestamptz not null
);
