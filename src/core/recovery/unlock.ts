// From a secret to the wallet's key that it is.
import { curve } from '#curve';
import { equalBytes } from '@noble/curves/utils.js';
import { hex } from '@scure/base';
import { mnemonicToSeedSync } from '@scure/bip39';
import { decryptKey } from '../crypto/bip38.ts';
import type { OnProgress } from '../crypto/scrypt.ts';
import type { Descriptor } from '../descriptor.ts';
import { TercetError } from '../errors.ts';
import { bip32, type PrivateKey } from '../keys.ts';
import { KEY_ROLES, type KeyRole } from '../names.ts';
import { SCRIPT_TYPES } from '../script-types.ts';
import { heirPassphrase, type Secret } from './secret.ts';

export type Keys = Partial<Record<KeyRole, PrivateKey>>;

export interface HeldKey {
  role: KeyRole;
  secret: PrivateKey;
}

export const rolesOf = (keys: Keys) => KEY_ROLES.filter((role) => keys[role]);

export const needsPassword = (secret: Secret) => secret.kind === 'encrypted' && !secret.passphrase;

export const unlock = async (descriptor: Descriptor, ...opening: Parameters<typeof openSecret>) =>
  identify(descriptor, await openSecret(...opening));

/** For a fixed-key wallet, which starts from what a paper wallet does not print. */
export async function publicKeyOf(...opening: Parameters<typeof openSecret>): Promise<string> {
  const { privateKey, chainCode } = await openSecret(...opening);
  if (chainCode)
    throw new TercetError('invalid_key', 'That is not one fixed key. Give a BIP38 key or a WIF.');
  return hex.encode(curve.pointFromScalar(privateKey, true)!);
}

async function openSecret(secret: Secret, passwords: string[], onProgress?: OnProgress): Promise<PrivateKey> {
  if (secret.kind === 'plain') return secret.key;
  if (secret.kind === 'words') {
    const { privateKey, chainCode } = bip32.fromSeed(mnemonicToSeedSync(secret.words.join(' ')));
    return { privateKey: privateKey!, chainCode };
  }
  // A password may truly end in a space, so it is tried as given too.
  const spellings = passwords.flatMap((typed) => [heirPassphrase(typed), typed, typed.trim()]);
  for (const password of new Set([secret.passphrase, ...spellings])) {
    if (password === undefined) continue;
    try {
      return { privateKey: await decryptKey(secret.text, password, onProgress) };
    } catch (error) {
      if ((error as TercetError).code !== 'wrong_password') throw error;
    }
  }
  throw new TercetError(
    'wrong_password',
    'Wrong password. The key opens with the password that the account had when the key was saved or printed, or, on an heir’s sheet, with the words printed there.',
  );
}

/** The key is one of the three itself, or the root from which one derives. */
function identify({ keys, scriptType, network }: Descriptor, given: PrivateKey): HeldKey {
  const candidates = [given.privateKey];
  if (given.chainCode) {
    const root = bip32.fromPrivateKey(given.privateKey, given.chainCode);
    // A key that came without its origin most likely sits at the usual path.
    const usual = SCRIPT_TYPES[scriptType].path(network).replaceAll('h', "'");
    for (const path of new Set([usual, ...KEY_ROLES.map((role) => keys[role].origin.path)])) {
      if (path !== 'm') candidates.push(root.derivePath(path).privateKey!);
    }
  }
  for (const privateKey of candidates) {
    const publicKey = curve.pointFromScalar(privateKey, true)!;
    const role = KEY_ROLES.find((role) => equalBytes(keys[role].publicKey, publicKey));
    if (role) return { role, secret: { privateKey } };
  }
  throw new TercetError(
    'wrong_key',
    'That key is valid, but it is none of this wallet’s three keys. It may belong to another wallet.',
  );
}
