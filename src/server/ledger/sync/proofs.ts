// The arithmetic of proof of work and of Merkle branches.
import type { NetworkName } from '../../../core/names.ts';
import { hashOf, txidOf } from '../../../core/tx/ids.ts';
import { doubleSha256 } from '../../../electrum/hashes.ts';
import type { Header, MerkleProof } from '../../../electrum/replies.ts';
import { HOUR } from '../../infra/clock.ts';

export const RETARGET_BLOCKS = 2016;

export type Block = Header & { height: number };

const targetOf = (bits: number) => BigInt(bits & 0x7fffff) << BigInt(8 * ((bits >>> 24) - 3));

interface WorkRules {
  easiestTarget: bigint;
  /** The target changes only every 2016 blocks, and eases at most fourfold. */
  steady: boolean;
  /** A server whose tip is older than this has stopped following the chain. */
  longestQuietMs: number;
}

const UNSTEADY = { steady: false, longestQuietMs: Infinity };

export const WORK_RULES: Record<NetworkName, WorkRules> = {
  // Difficulty 2^44, which the chain left behind in 2021. Consensus allows 1, which a laptop could forge.
  mainnet: { easiestTarget: 1n << 180n, steady: true, longestQuietMs: 4 * HOUR },
  testnet: { easiestTarget: targetOf(0x1d00ffff), ...UNSTEADY },
  testnet4: { easiestTarget: targetOf(0x1d00ffff), ...UNSTEADY },
  signet: { easiestTarget: targetOf(0x1e0377ae), ...UNSTEADY },
  regtest: { easiestTarget: targetOf(0x207fffff), ...UNSTEADY },
};

/** Whether each block has the work that the rules ask for, and builds on the one before it. */
export function isValidRun(blocks: Block[], rules: WorkRules): boolean {
  return blocks.every((block, i) => {
    const target = targetOf(block.bits);
    if (target > rules.easiestTarget || BigInt(`0x${block.hash}`) > target) return false;
    const previous = blocks[i - 1];
    if (!previous) return true;
    if (block.previousHash !== previous.hash) return false;
    if (!rules.steady || block.bits === previous.bits) return true;
    return block.height % RETARGET_BLOCKS === 0 && target <= 4n * targetOf(previous.bits);
  });
}

export const workOf = (blocks: Block[]) =>
  blocks.reduce((work, block) => work + (1n << 256n) / (targetOf(block.bits) + 1n), 0n);

/**
 * An inner node of the tree can pose as a 64-byte transaction, but not as one that concerns a wallet:
 * paying our script takes more bytes, and naming our coin would mean choosing 27 bytes of a hash.
 */
export function merkleRootOf(txid: string, { pos, merkle }: MerkleProof): string {
  const root = merkle.reduce<Uint8Array>((node, sibling, depth) => {
    const pair = (pos >> depth) & 1 ? [hashOf(sibling), node] : [node, hashOf(sibling)];
    return doubleSha256(Buffer.concat(pair));
  }, hashOf(txid));
  return txidOf(root);
}
