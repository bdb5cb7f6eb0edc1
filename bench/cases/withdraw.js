import { compare, interleave } from '../compare.js';
import { pay } from '../parts/pay.js';
import { COINS, fundedWallets } from '../parts/withdrawing.js';

export default async function withdraw(defer) {
  const { wallets, perSecond } = await fundedWallets(defer, 100);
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
