import { strangerAddress, newOwner } from '../support/owner.js';
import { codeOf, refusal } from '../support/http.js';
import { startTestService } from '../support/service.js';

let service, owner;
beforeAll(async () => {
  service = await startTestService();
  owner = await newOwner(service);
});
afterAll(() => service.stop());

const get = (wallet, what, query = {}) =>
  owner.api.get(`${wallet.path}/${what}?${new URLSearchParams(query)}`);
const setLabels = (wallet, ...items) => owner.api.patch(`${wallet.path}/labels`, { items });

async function everyPage(wallet, what, query) {
  const items = [];
  for (let cursor; cursor !== null;) {
    const page = await get(wallet, what, { ...query, ...(cursor && { cursor }) });
    items.push(...page.items);
    cursor = page.nextCursor;
  }
  return items;
}

describe('addresses', () => {
  test('are issued with a label and a reference, singly and in bulk, once for each Idempotency-Key', async () => {
    const wallet = await owner.newWallet();
    const first = await owner.api.post(`${wallet.path}/addresses`, {
      label: ' Ada ',
      reference: 'customer-7',
    });
    expect(first).toEqual({ address: expect.any(String), index: 0 });

    const items = [{ reference: 'customer-7' }, {}, { label: 'Bob', reference: 'customer-8' }];
    const bulk = () =>
      owner.api.send('POST', `${wallet.path}/addresses/bulk`, { items }, { 'Idempotency-Key': 'k' });
    const { status, body } = await bulk();
    expect(status).toBe(201);
    expect(body.items).toMatchObject([
      { index: 1, label: null, reference: 'customer-7' },
      { index: 2, label: null, reference: null },
      { index: 3, label: 'Bob', reference: 'customer-8' },
    ]);
    expect((await bulk()).body).toEqual(body);

    await service.chain.pay([5000n, 7000n].map((amount) => ({ address: first.address, amount })));
    await service.mine();
    const listed = await everyPage(wallet, 'addresses', { limit: 3 });
    expect(listed.map(({ index }) => index)).toEqual([3, 2, 1, 0]);
    expect(await everyPage(wallet, 'addresses', { reference: 'customer-7', limit: 1 })).toMatchObject([
      { ...body.items[0], payments: 0, received: 0 },
      { ...first, label: 'Ada', payments: 2, received: 12_000, balance: 12_000 },
    ]);

    await wallet.withdraw(3000);
    const [change] = (await get(wallet, 'addresses', { kind: 'change' })).items;
    expect(change).toMatchObject({ branch: 1, index: 0, balance: (await wallet.read()).balance.spendable });
    expect((await get(wallet, 'addresses')).items[3]).toMatchObject({ received: 12_000, balance: 0 });
  });

  test('a bulk request that would pass the gap issues none', async () => {
    const wallet = await owner.newWallet();
    await wallet.newAddress();
    const items = Array(1000).fill({ label: 'x' });
    const problem = await refusal(owner.api.post(`${wallet.path}/addresses/bulk`, { items }));
    expect(problem).toMatchObject({ code: 'gap_limit', available: 999 });
    expect((await get(wallet, 'addresses')).items).toHaveLength(1);
    expect((await get(wallet, 'labels')).items).toEqual([]);
  });
});

describe('labels', () => {
  test('are kept for what concerns the wallet, and what a record leaves out stays', async () => {
    const wallet = await owner.newWallet({ coins: [50_000, 60_000] });
    const payee = strangerAddress();
    await wallet.withdraw(1000, { to: payee });
    const { txid, vout, address } = (await get(wallet, 'coins')).items.at(-1);
    const coin = `${txid}:${vout}`;
    const elsewhere = await owner.newWallet();
    const foreign = [
      { type: 'tx', ref: 'ab'.repeat(32), label: 'x' },
      { type: 'output', ref: `${txid}:99`, spendable: false },
      { type: 'addr', ref: await elsewhere.newAddress(), label: 'x' },
      { type: 'addr', ref: 'nonsense', label: 'x' },
    ];
    const answer = await setLabels(
      wallet,
      { type: 'tx', ref: txid, label: 'first' },
      { type: 'tx', ref: txid.toUpperCase(), label: 'Salary' },
      ...foreign,
      { type: 'addr', ref: address, label: 'Employer' },
      { type: 'addr', ref: payee.toUpperCase(), label: 'Baker' },
      { type: 'output', ref: coin, label: 'Keep' },
    );
    expect(answer).toEqual({ saved: 5, unknown: foreign.map(({ ref }) => ref) });

    await setLabels(
      wallet,
      { type: 'output', ref: coin, spendable: false },
      { type: 'addr', ref: address, label: '' },
    );
    expect(await everyPage(wallet, 'labels', { limit: 1 })).toEqual([
      { type: 'addr', ref: payee, label: 'Baker' },
      { type: 'output', ref: coin, label: 'Keep', spendable: false },
      { type: 'tx', ref: txid, label: 'Salary' },
    ]);
    expect((await get(elsewhere, 'labels')).items).toEqual([]);
    expect(await codeOf(setLabels(wallet, { type: 'tx', ref: txid, label: 'a\0' }))).toBe('invalid_request');
  });
});
