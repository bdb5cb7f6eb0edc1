import { equalBytes } from '@noble/curves/utils.js';
import { hmac } from '@noble/hashes/hmac.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import type { NetworkName } from './names.ts';

interface SealedWallet {
  network: NetworkName;
  id: string;
  descriptor: string;
}

/** What lets a client trust a descriptor that the service hands back: the service lacks the seal key. */
export function sealWallet(sealKey: Uint8Array, { network, id, descriptor }: SealedWallet): string {
  const lines = ['tercet/seal/v1/wallet', network, id, descriptor];
  return bytesToHex(hmac(sha256, sealKey, utf8ToBytes(lines.join('\n'))));
}

export function sealMatches(sealKey: Uint8Array, wallet: SealedWallet, seal: string | null): boolean {
  return equalBytes(utf8ToBytes(sealWallet(sealKey, wallet)), utf8ToBytes(seal ?? ''));
}
