import { Transaction } from 'bitcoinjs-lib';

/** Authorises and signs a draft of `test/support/owner.js`'s wallet, and gives it once the service has caught up. */
export async function finish(service, wallet, draft) {
  await wallet.authorize(draft);
  await wallet.submit(draft);
  await service.settle();
  return wallet.withdrawal(draft);
}

/** The size of a transaction that the ledger has seen. */
export async function vsizeOf(service, txid) {
  const { raw } = await service.db('ledger_raw').where({ txid }).first();
  return Transaction.fromBuffer(raw).virtualSize();
}

/** Drops a sent withdrawal from the mempool. Spoiling its stored bytes stands in for a fee floor that has risen. */
export async function evictForGood(service, { id, txid }) {
  await service.settle();
  const row = () => service.db('withdrawals').where({ id });
  // Another version number spoils the signatures for the network, and leaves the owner's there to be checked.
  await row().update({ raw: (await row().first()).raw.fill(1, 0, 1) });
  await service.chain.evict(txid);
  await service.settle();
}
