import type { WalletFile } from '../../../core/wallet-file.ts';
import type { Keycard } from '../../ui/keycard/sheets.tsx';

export const keycardOf = (file: WalletFile, firstAddress: string): Keycard => ({
  file,
  firstAddress,
  serviceUrl: location.origin,
});
