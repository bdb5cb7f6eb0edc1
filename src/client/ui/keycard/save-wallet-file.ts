import { formatWalletFile, type WalletFile } from '../../../core/wallet-file.ts';
import { saveFile } from '../save-file.ts';

export function saveWalletFile(file: WalletFile) {
  const name = file.name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
  saveFile(`tercet-${name}.json`, formatWalletFile(file), 'application/json');
}
