import { compare, interleave } from '../compare.js';
import { pay } from '../parts/pay.js';
import { fundedWallets } from '../parts/withdrawing.js';

export default async function withdrawGrowth(defer) {
  const { wallets, perSecond } = await fundedWallets(defer, 1000);
  const atOnce = (count) => perSecond(() => Promise.all(wallets.slice(0, count).map(pay)));
  const rates = await interleave({ ours: atOnce(1000), '100 at once': atOnce(100) });
  return compare(rates, 'withdrawals/s', { higherIsBetter: true });
}
