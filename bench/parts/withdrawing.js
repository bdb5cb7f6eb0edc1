// Whole withdrawals by token: drafted, signed, co-signed, taken by the node, and back in the wallet's history.
import { derive } from '../../src/core/descriptor.ts';
import { signPsbt } from '../../src/core/tx/sign.ts';
import { inspected } from '../../test/core/fixtures.js';
import { startRealChain } from '../../test/stack/real-chain.js';
import { strangerAddress } from '../../test/support/owner.js';
import { compare, interleave } from '../compare.js';
import { startService, until, usePostgres } from '../parts/stack.js';

const WALLETS = 100;
const COINS = 10;

async function pay({ api, path, descriptor, keys }) {
  const recipients = [{ address: strangerAddress(), amount: 5000 }];
  const { id, psbt } = await api.post(`${path}/withdrawals`, { recipients, feeRate: 2 });
  const signed = signPsbt(inspected(psbt, { descriptor }), 'user', keys.user.secret);
  return (await api.post(`/withdrawals/${id}/signature`, { psbt: signed })).txid;
}

export default async function withdraw(defer) {
  await usePostgres(defer);
  const chain = defer(await startRealChain());
  const service = await startService(defer, chain);
  const wallets = [];
  while (wallets.length < WALLETS) wallets.push(await service.newWallet());
  const coinsFor = ({ descriptor }) =>
    Array.from({ length: COINS }, (_, index) => ({
      address: derive(descriptor, 0, index).address,
      amount: 200_000n,
    }));
  await chain.pay(wallets.flatMap(coinsFor));
  const allConfirmed = 'select from ledger_balances having count(*) = $1 and sum(unconfirmed) = 0';
  async function mine() {
    await chain.mine();
    await until(() => service.one(allConfirmed, WALLETS), 25);
  }
  await mine();

  const perSecond = (payAll) => async () => {
    const start = performance.now();
    const txids = await payAll();
    const allListed = 'select from ledger_transactions where txid = any($1) having count(*) = $2';
    await until(() => service.one(allListed, txids, txids.length), 25);
    const seconds = (performance.now() - start) / 1000;
    await mine();
    return txids.length / seconds;
  };

  const rates = await interleave({
    ours: perSecond(() => Promise.all(wallets.map(pay))),
    'one wallet': perSecond(async () => {
      const txids = [];
      while (txids.length < COINS) txids.push(await pay(wallets[0]));
      return txids;
    }),
  });
  return compare(rates, 'withdrawals/s', { higherIsBetter: true });
}
