// A wallet's keys, spelled as other wallets want them.
import { hex } from '@scure/base';
import type { Descriptor } from '../descriptor.ts';
import { base58check, type PrivateKey, type PublicKey } from '../keys.ts';
import type { KeyRole, ScriptTypeName } from '../names.ts';
import { NETWORKS } from '../networks.ts';

/** SLIP-132's version bytes, public then private, by which Electrum tells the script type. */
const VERSIONS: Record<ScriptTypeName, Record<'main' | 'test', [string, string]>> = {
  p2sh: { main: ['0488b21e', '0488ade4'], test: ['043587cf', '04358394'] },
  'p2sh-p2wsh': { main: ['0295b43f', '0295b005'], test: ['024289ef', '024285b5'] },
  p2wsh: { main: ['02aa7ed3', '02aa7a99'], test: ['02575483', '02575048'] },
};
const KEY_OFFSET = 45;

export const fingerprintOf = ({ origin }: PublicKey) => hex.encode(origin.fingerprint);

export const hasFullOrigin = ({ node, origin }: PublicKey) =>
  node?.depth === origin.path.split('/').length - 1;

/** The role's xpub or, given its secret, its xprv. The `p2sh` style is BIP32's own. */
export function extendedKey(
  { keys, network }: Descriptor,
  role: KeyRole,
  style: ScriptTypeName,
  secret?: PrivateKey,
): string {
  const bytes = base58check.decode(keys[role].node!.toBase58());
  bytes.set(hex.decode(VERSIONS[style][network === 'mainnet' ? 'main' : 'test'][secret ? 1 : 0]));
  if (secret) bytes.set([0, ...secret.privateKey], KEY_OFFSET);
  return base58check.encode(bytes);
}

/** An xprv, or a WIF for a fixed key. */
export function privateKeyText(descriptor: Descriptor, role: KeyRole, secret: PrivateKey): string {
  if (descriptor.keys[role].node) return extendedKey(descriptor, role, 'p2sh', secret);
  return base58check.encode(Uint8Array.of(NETWORKS[descriptor.network].params.wif, ...secret.privateKey, 1));
}
