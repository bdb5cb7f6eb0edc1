import { newOwner } from '../support/owner.js';
import { startTestService } from '../support/service.js';

let service;
beforeAll(async () => (service = await startTestService()));
afterAll(() => service.stop());

test.each(['p2sh', 'p2sh-p2wsh', 'p2wsh'])('a %s wallet receives and pays', async (scriptType) => {
  const wallet = await (await newOwner(service)).newWallet({ scriptType, coins: [500_000] });
  expect((await wallet.read()).balance).toEqual({ confirmed: 500_000, pending: 0, spendable: 500_000 });

  const paid = await wallet.withdraw(100_000);
  expect(paid.status).toBe('broadcast');
  await service.mine();
  expect(await wallet.withdrawal(paid)).toMatchObject({ status: 'confirmed', txid: paid.txid });
  const left = 400_000 - paid.fee;
  expect((await wallet.read()).balance).toEqual({ confirmed: left, pending: 0, spendable: left });
});
