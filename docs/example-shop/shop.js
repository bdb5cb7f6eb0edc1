// A marketplace in one file. Buyers pay an address per order; sellers are paid in batches.
// It has no login of its own, so it listens on loopback only.
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import express from 'express';
import { Webhook } from 'standardwebhooks';
import { parseRecipient, Tercet } from 'tercet/sdk';

const { env } = process;
const COMMISSION = 2000;
const FEE_RATE = 2;

const tercet = new Tercet({ url: env.TERCET_URL, token: env.TERCET_TOKEN });
const wallet = await tercet.useWallet(readFileSync(env.TERCET_WALLET_FILE, 'utf8'));
const payer = await wallet.unlock(env.TERCET_PASSPHRASE);
const webhook = new Webhook(env.TERCET_WEBHOOK_SECRET);

// A real shop keeps this in its database.
const books = existsSync(env.SHOP_BOOKS) ? JSON.parse(readFileSync(env.SHOP_BOOKS, 'utf8')) : { orders: [] };
function save() {
  writeFileSync(`${env.SHOP_BOOKS}.new`, JSON.stringify(books), { flush: true });
  renameSync(`${env.SHOP_BOOKS}.new`, env.SHOP_BOOKS);
}

const isPaid = ({ deposits, price }) =>
  Object.values(deposits)
    .filter(({ type }) => type === 'deposit.confirmed')
    .reduce((total, { amount }) => total + amount, 0) >= price;

const app = express();

app.post('/orders', express.json(), async ({ body: { price, seller } }, response) => {
  if (!Number.isSafeInteger(price) || price < 2 * COMMISSION) throw new Error('The price is too low.');
  parseRecipient(seller, wallet.descriptor.network);
  const id = randomUUID();
  const { address } = await wallet.newAddress({ reference: id });
  books.orders.push({ id, price, seller, address, deposits: {} });
  save();
  response.status(201).json({ id, address });
});

app.get('/orders', (_request, response) => {
  response.json(books.orders.map((order) => ({ ...order, paid: isPaid(order) })));
});

app.post('/tercet', express.raw({ type: 'application/json' }), ({ body, headers }, response) => {
  const { type, sequence, data } = webhook.verify(body, headers);
  const order = type.startsWith('deposit.') && books.orders.find(({ address }) => address === data.address);
  const coin = `${data.txid}:${data.vout}`;
  // Deliveries can repeat or come late, so only the newest word on each coin counts.
  if (order && sequence > (order.deposits[coin]?.sequence ?? 0)) {
    order.deposits[coin] = { type, sequence, amount: data.amount };
    save();
  }
  response.status(204).end();
});

app.post('/payouts', async (_request, response) => {
  const owed = books.orders.filter((order) => isPaid(order) && !order.withdrawalId);
  if (owed.length === 0) return response.status(204).end();

  // The batch is written down before it is paid. After a crash or an error, the same one is sent again.
  const key = owed.find(({ batch }) => batch)?.batch ?? randomUUID();
  if (!owed.some(({ batch }) => batch)) for (const order of owed) order.batch = key;
  save();
  const orders = books.orders.filter(({ batch }) => batch === key);
  const recipients = orders.map(({ seller, price }) => ({
    address: seller,
    amount: BigInt(price - COMMISSION),
  }));

  try {
    const { id, txid } = await payer.pay({ recipients, feeRate: FEE_RATE, idempotencyKey: key });
    for (const order of orders) order.withdrawalId = id;
    response.json({ txid, orders: orders.length });
  } catch (error) {
    if (error.code === 'not_paid') for (const order of orders) delete order.batch;
    throw error;
  } finally {
    save();
  }
});

app.use((error, _request, response, _next) => response.status(400).json({ error: error.message }));

app.listen(env.SHOP_PORT, '127.0.0.1');
