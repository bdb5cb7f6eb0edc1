// The stored run of headers. It starts 2016 blocks below the first tip ever seen, and only linked headers join it.
import type { ElectrumClient } from '../../../electrum/client.ts';
import { unavailable } from '../../../electrum/errors.ts';
import type { Tip } from '../../../electrum/replies.ts';
import type { Context } from '../../context.ts';
import type { Db } from '../../infra/database.ts';
import { insertAll, select } from '../rows.ts';
import type { Lease } from './lease.ts';
import { isValidRun, RETARGET_BLOCKS, WORK_RULES, workOf, type Block } from './proofs.ts';

/** What one term as the watcher works with. */
export interface Term {
  ctx: Context;
  client: ElectrumClient;
  lease: Lease;
}

/** How far down a fork is looked for: nearby first, which costs a small reply. */
const FORK_DEPTHS = [12, RETARGET_BLOCKS];

const BLOCKS = `select height, hash, previous_hash as "previousHash", merkle_root as "merkleRoot",
                  time::float8, bits::float8 from ledger_blocks`;

const endBlock = async (db: Db, order: 'asc' | 'desc') =>
  (await select<Block>(db, `${BLOCKS} order by height ${order} limit 1`))[0];

const insertBlocks = (db: Db, blocks: Block[]) =>
  insertAll(
    db,
    'ledger_blocks',
    blocks.map(({ height, hash, previousHash, merkleRoot, time, bits }) => ({
      height,
      hash,
      previous_hash: previousHash,
      merkle_root: merkleRoot,
      time,
      bits,
    })),
    'on conflict do nothing',
  );

async function download({ client }: Term, first: number, last: number): Promise<Block[]> {
  const blocks: Block[] = [];
  while (first + blocks.length <= last) {
    const start = first + blocks.length;
    const count = Math.min(last - start + 1, RETARGET_BLOCKS);
    const headers = await client.headers(start, count);
    if (headers.length !== count) throw unavailable('withholds block headers');
    blocks.push(...headers.map((header, i) => ({ ...header, height: start + i })));
  }
  return blocks;
}

function checked({ ctx }: Term, blocks: Block[]): Block[] {
  if (isValidRun(blocks, WORK_RULES[ctx.network])) return blocks;
  throw unavailable('sent block headers that do not link or lack work');
}

/** Brings the run up to the server's tip, marks the transactions of blocks that left it, and gives its height. */
export async function followTip(term: Term, tip: Tip): Promise<number> {
  for (;;) {
    const top = await endBlock(term.ctx.db, 'desc');
    if (top && top.hash === tip.hash) return top.height;
    const branch = top
      ? await branchTowards(term, top, tip)
      : checked(term, await download(term, Math.max(0, tip.height - RETARGET_BLOCKS + 1), tip.height));
    const from = branch[0]!.height;
    await term.lease.write(async (trx) => {
      if (top && from <= top.height) {
        await trx('ledger_blocks').where('height', '>=', from).delete();
        await trx('ledger_transactions').where('height', '>=', from).update({ orphaned: true });
      }
      await insertBlocks(trx, branch);
    });
    if (branch.at(-1)!.height === tip.height) return tip.height;
  }
}

/** The server's blocks above the last one that we share, if they have no less work than ours. */
async function branchTowards(term: Term, top: Block, tip: Tip): Promise<Block[]> {
  if (tip.height === top.height + 1 && tip.previousHash === top.hash)
    return checked(term, [top, tip]).slice(1);
  for (const depth of FORK_DEPTHS) {
    const first = Math.max(0, Math.min(top.height, tip.height) - depth);
    const theirs = await download(term, first, Math.min(tip.height, top.height + RETARGET_BLOCKS));
    const ours = await select<Block>(term.ctx.db, `${BLOCKS} where height >= ? order by height`, [first]);
    const fork = ours.findLast((block) => theirs[block.height - first]?.hash === block.hash);
    if (!fork) continue;
    const branch = checked(term, theirs.slice(fork.height - first)).slice(1);
    const abandoned = ours.filter((block) => block.height > fork.height);
    if (branch.length === 0 || workOf(branch) < workOf(abandoned)) throw unavailable('is behind the chain');
    return branch;
  }
  throw unavailable('follows another chain than the one seen so far');
}

/** Roots by height. A transaction older than the run, as in a restored wallet, extends it downwards. */
export async function merkleRoots(term: Term, heights: number[]): Promise<Map<number, string>> {
  if (heights.length === 0) return new Map();
  const lowest = Math.min(...heights);
  for (let bottom = (await endBlock(term.ctx.db, 'asc'))!; bottom.height > lowest;) {
    const below = await download(term, Math.max(lowest, bottom.height - RETARGET_BLOCKS), bottom.height - 1);
    checked(term, [...below, bottom]);
    await term.lease.write(async (trx) => insertBlocks(trx, below));
    bottom = below[0]!;
  }
  const blocks = await select<Block>(term.ctx.db, `${BLOCKS} where height = any(?)`, [heights]);
  return new Map(blocks.map((block) => [block.height, block.merkleRoot]));
}
