import { derive, type Descriptor } from '../descriptor.ts';
import type { PrivateKey } from '../keys.ts';
import { GAP } from '../limits.ts';
import { CHANGE, KEY_ROLES, type KeyRole } from '../names.ts';
import { extendedKey, fingerprintOf, hasFullOrigin } from './key-text.ts';

/** The first that keeps key origins. Every later Electrum upgrades it. */
const FILE_VERSION = 20;
/** Electrum looks 10 addresses along the change branch whatever its gap limit, but also watches those listed. */
const LISTED_CHANGE = 100;

export function electrumWallet(descriptor: Descriptor, secrets: Partial<Record<KeyRole, PrivateKey>> = {}) {
  const keystores = KEY_ROLES.map((role, at) => {
    const key = descriptor.keys[role];
    const placed = hasFullOrigin(key);
    const keystore = {
      type: 'bip32',
      xpub: extendedKey(descriptor, role, descriptor.scriptType),
      xprv: secrets[role] ? extendedKey(descriptor, role, descriptor.scriptType, secrets[role]) : null,
      derivation: placed ? key.origin.path : null,
      root_fingerprint: placed ? fingerprintOf(key) : null,
    };
    return [`x${at + 1}/`, keystore] as const;
  });
  const change = Array.from({ length: LISTED_CHANGE }, (_, at) => derive(descriptor, CHANGE, at).address);
  return {
    wallet_type: '2of3',
    seed_version: FILE_VERSION,
    use_encryption: false,
    gap_limit: GAP,
    ...Object.fromEntries(keystores),
    addresses: { receiving: [], change },
  };
}
