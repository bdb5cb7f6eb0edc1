import type { Descriptor } from '../core/descriptor.ts';
import { makeHeirSheet, type HeirSheet } from '../core/recovery/heir-sheet.ts';
import { withUserKey, type Unlocking } from './user-key.ts';

/** Opens the wallet's user key, and locks it again under a new passphrase. The service sees neither. */
export async function heirSheetOf(descriptor: Descriptor, key: Unlocking): Promise<HeirSheet> {
  const { onProgress } = key;
  const opening = { ...key, onProgress: (done: number) => onProgress?.(done / 2) };
  // A copy: the key that is lent is wiped before the encryption would end.
  const userKey = await withUserKey(descriptor, opening, ({ privateKey }) => Uint8Array.from(privateKey));
  try {
    return await makeHeirSheet(userKey, (done) => onProgress?.((1 + done) / 2));
  } finally {
    userKey.fill(0);
  }
}
