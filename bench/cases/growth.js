// Each job at ten times its usual size. Times are per item, so a ratio near 1 or above is growth in proportion.
import { unsignedPsbt } from '../../src/core/tx/inspect.ts';
import { planPayment } from '../../src/core/tx/select.ts';
import { hashOfText, inspected, PAYEES, payment, testWallet, toHex } from '../../test/core/fixtures.js';
import { startRealChain } from '../../test/stack/real-chain.js';
import { compare, interleave, timed } from '../compare.js';
import { usedWallet } from '../parts/first-scan.js';
import { halfSigned, withTercet } from '../parts/signing.js';
import { usePostgres } from '../parts/stack.js';

const cosigning = (scriptType) => (inputs) => {
  const job = halfSigned(inputs, scriptType);
  return timed(() => withTercet(job));
};

function drafting(count) {
  const wallet = testWallet();
  const recipients = Array(count).fill({ script: PAYEES.p2sh, amount: 600n });
  return timed(() => unsignedPsbt(inspected(payment(wallet, { recipients }).psbt, wallet)));
}

function choosing(count) {
  const { descriptor } = testWallet();
  const coins = Array.from({ length: count }, (_, index) => ({
    ...{ txid: toHex(hashOfText(`${index}`)), vout: 0, branch: 0, index, confirmed: true },
    amount: BigInt(10_000 + ((index * 7919) % 1_000_000)),
  }));
  const recipients = [{ script: PAYEES.p2wpkh, amount: 5_000_000n }];
  return timed(() => planPayment({ descriptor, coins, recipients, satPerKvb: 2000 }));
}

export default async function growth(defer) {
  await usePostgres(defer);
  const chain = defer(await startRealChain({ stock: true }));
  const scanning = async (addresses) => (await usedWallet(defer, chain, addresses)).scan;

  const rows = [];
  for (const [items, usual, prepare] of [
    ['P2SH inputs co-signed', 30, cosigning('p2sh')],
    ['P2WSH inputs co-signed', 90, cosigning('p2wsh')],
    ['recipients drafted', 100, drafting],
    ['coins chosen from', 10_000, choosing],
    ['addresses scanned', 2000, scanning],
  ]) {
    const { large, small } = await interleave({
      large: await prepare(10 * usual),
      small: await prepare(usual),
    });
    rows.push(...compare({ ours: large / (10 * usual), [`${usual} ${items}`]: small / usual }, 'ms each'));
  }
  return rows;
}
