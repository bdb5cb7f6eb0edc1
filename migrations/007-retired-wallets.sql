-- Set when a wallet's money is moved to a new one. It then gives out no address, and can still spend.
alter table wallets add column retired_at timestamptz;
