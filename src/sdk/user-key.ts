import { equalBytes } from '@noble/curves/utils.js';
import { curve } from '#curve';
import { decryptKey } from '../core/crypto/bip38.ts';
import type { OnProgress } from '../core/crypto/scrypt.ts';
import type { Descriptor } from '../core/descriptor.ts';
import type { PrivateKey } from '../core/keys.ts';
import { mismatch } from './mismatch.ts';

export interface Unlocking {
  encryptedUserKey: string;
  password: string;
  onProgress?: OnProgress;
}

/** Lends the user key to `use`, if it is this wallet's, and wipes it afterwards. */
export async function withUserKey<Result>(
  descriptor: Descriptor,
  { encryptedUserKey, password, onProgress }: Unlocking,
  use: (key: PrivateKey) => Result,
): Promise<Result> {
  const { publicKey } = descriptor.keys.user;
  const privateKey = await decryptKey(encryptedUserKey, password, onProgress);
  try {
    if (!equalBytes(curve.pointFromScalar(privateKey, true)!, publicKey)) {
      throw mismatch('key', "The encrypted key is not this wallet's.");
    }
    return use({ privateKey });
  } finally {
    privateKey.fill(0);
  }
}
