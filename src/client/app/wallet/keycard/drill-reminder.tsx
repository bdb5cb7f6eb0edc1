import type { Wallet } from '../../../../core/api/wallets.ts';

export const DrillReminder = (_: { wallet: Wallet }) => null;
