import { Block } from 'bitcoinjs-lib';
import { NETWORKS } from '../../src/core/networks.ts';
import { header } from '../../src/electrum/replies.ts';
import { isValidRun, WORK_RULES } from '../../src/server/ledger/sync/proofs.ts';
import { REGTEST_GENESIS } from '../electrum/mock-server.js';

const [EASY, HARDER, EIGHT_TIMES_HARDER] = [0x207fffff, 0x203fffff, 0x200fffff];

/** Mines one block for each of `targets`, the last at `lastHeight`. */
function run(targets, lastHeight) {
  let prevHash = Buffer.alloc(32);
  return targets.map((bits, i) => {
    const block = Object.assign(new Block(), { prevHash, merkleRoot: Buffer.alloc(32), bits });
    while (!block.checkProofOfWork()) block.nonce++;
    prevHash = block.getHash();
    return { ...header.parse(block.toHex(true)), height: lastHeight - targets.length + 1 + i };
  });
}

test('mainnet refuses a header with real work at difficulty 1, which the testnets accept', () => {
  const genesis = header.parse(`${REGTEST_GENESIS.slice(0, -24)}29ab5f49ffff001d1dac2b7c`);
  expect(genesis.hash).toBe(NETWORKS.mainnet.genesisHash);
  expect(isValidRun([genesis], WORK_RULES.testnet)).toBe(true);
  expect(isValidRun([genesis], WORK_RULES.mainnet)).toBe(false);
});

test("mainnet accepts block 840,000, and not with another header's hash", () => {
  const block = {
    hash: '0000000000000000000320283a032748cef8227873ff4872689bf23f1cda83a5',
    bits: 0x17034219,
  };
  expect(isValidRun([block], WORK_RULES.mainnet)).toBe(true);
  expect(isValidRun([{ ...block, hash: NETWORKS.mainnet.genesisHash }], WORK_RULES.mainnet)).toBe(false);
});

test('each header must build on the one before', () => {
  const [first, second, third] = run([EASY, EASY, EASY], 9);
  expect(isValidRun([first, second, third], WORK_RULES.regtest)).toBe(true);
  expect(isValidRun([first, third], WORK_RULES.regtest)).toBe(false);
});

test.each([
  ['stays', [HARDER, HARDER], 2017, true],
  ['halves at a retarget', [HARDER, EASY], 2016, true],
  ['halves between retargets', [HARDER, EASY], 2017, false],
  ['falls eightfold at a retarget', [EIGHT_TIMES_HARDER, EASY], 2016, false],
])("by mainnet's rule, a difficulty that %s", (_, targets, height, valid) => {
  const rules = { ...WORK_RULES.mainnet, easiestTarget: WORK_RULES.regtest.easiestTarget };
  expect(isValidRun(run(targets, height), rules)).toBe(valid);
});
