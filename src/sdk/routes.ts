// The route descriptions that `call` takes.
export * from '../core/api/accounts.ts';
export * from '../core/api/actions.ts';
export * from '../core/api/addresses.ts';
export * from '../core/api/audit.ts';
export * from '../core/api/contacts.ts';
export * from '../core/api/credentials.ts';
export * from '../core/api/factors.ts';
export * from '../core/api/info.ts';
export * from '../core/api/labels.ts';
export * from '../core/api/ledger.ts';
export * from '../core/api/losses.ts';
export * from '../core/api/practice.ts';
export * from '../core/api/wallets.ts';
export * from '../core/api/withdrawals.ts';
