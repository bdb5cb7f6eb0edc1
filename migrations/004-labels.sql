-- What the owner has written down about a wallet. Types and refs are those of BIP329, but for `withdrawal`,
-- whose ref is its id: it holds a payment's label until there is a txid to put it on.
create table labels (
  wallet_id uuid not null references wallets,
  type text collate "C" not null check (type in ('tx', 'addr', 'output', 'withdrawal')),
  ref text collate "C" not null,
  label text,
  -- The label's words, folded for searching.
  words tsvector,
  -- False freezes a coin.
  spendable boolean not null default true check (spendable or type = 'output'),
  -- A caller's own name for an address, such as an invoice number, and the index at which it was issued.
  reference text,
  receive_index integer check (reference is null or receive_index is not null),
  edited_at timestamptz not null default clock_timestamp(),
  primary key (wallet_id, type, ref)
);
create index on labels using gin (words) with (gin_pending_list_limit = 64);
create index on labels (wallet_id, reference, receive_index) where reference is not null;
create index on labels (wallet_id, ref) where not spendable;

-- The history's order, and one index for each way of narrowing it.
create index on ledger_transactions (wallet_id, seen_at, seq);
create index on ledger_transactions (wallet_id, (amount < 0), seen_at, seq);
create index on ledger_transactions (wallet_id, status, seen_at, seq) where status <> 'confirmed';
create index on ledger_transactions (wallet_id, abs(amount));
create index on ledger_transactions using gin (addresses jsonb_path_ops) with (gin_pending_list_limit = 64);
