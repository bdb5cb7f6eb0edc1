import { listCoins } from '../core/api/ledger.ts';
import type { QueryOf } from '../core/api/route.ts';
import * as wallets from '../core/api/wallets.ts';
import * as withdrawals from '../core/api/withdrawals.ts';
import type { OnProgress } from '../core/crypto/scrypt.ts';
import { derive, type Descriptor } from '../core/descriptor.ts';
import { TercetError } from '../core/errors.ts';
import { RECEIVE, type Branch } from '../core/names.ts';
import { formatWalletFile, type WalletFile } from '../core/wallet-file.ts';
import type { Call, SecondFactor } from './api.ts';
import { mismatch } from './mismatch.ts';
import { checkPayment, readOrder, type PaymentOrder } from './order.ts';
import { Payment } from './payment.ts';
import { inspectDraft } from './review.ts';
import { withUserKey, type Unlocking } from './user-key.ts';

/** A wallet whose descriptor is known to be the owner's. All that the service says is held against it. */
export class Wallet {
  readonly id: string;
  readonly #call: Call;
  readonly #ownEncryptedKey?: string;

  constructor(
    call: Call,
    /** Name, policy and balance in the service's words, as of opening. */
    readonly record: wallets.Wallet,
    readonly descriptor: Descriptor,
    ownEncryptedKey?: string,
  ) {
    this.id = record.id;
    this.#call = call;
    this.#ownEncryptedKey = ownEncryptedKey;
  }

  addressAt(branch: Branch, index: number): string {
    return derive(this.descriptor, branch, index).address;
  }

  /** The same address until it is paid. */
  async currentAddress() {
    return this.#own(RECEIVE, await this.#call(wallets.currentAddress, { params: { id: this.id } }));
  }

  async newAddress() {
    return this.#own(RECEIVE, await this.#call(wallets.newAddress, { params: { id: this.id }, body: {} }));
  }

  /** One page of unspent coins. Their addresses are checked here, their amounts when they are spent. */
  async coins(query?: QueryOf<typeof listCoins>) {
    const page = await this.#call(listCoins, { params: { id: this.id }, query });
    return { ...page, items: page.items.map((coin) => this.#own(coin.branch, coin)) };
  }

  /** Has the service build a payment, and refuses it unless its bytes do just what was ordered. */
  async draft(order: PaymentOrder): Promise<Payment> {
    const intent = readOrder(order, this.descriptor.network);
    const withdrawal = await this.#call(withdrawals.createWithdrawal, {
      params: { id: this.id },
      body: intent.request,
    });
    try {
      const inspection = inspectDraft(withdrawal.psbt, this.descriptor);
      checkPayment(inspection, intent);
      return new Payment(this.#call, withdrawal, inspection, this.#ownEncryptedKey);
    } catch (refusal) {
      await this.#release(withdrawal.id);
      throw refusal;
    }
  }

  /** Picks up a withdrawal. There is no order to hold it against, so show its `review` before signing. */
  async openPayment(id: string): Promise<Payment> {
    const withdrawal = await this.#call(withdrawals.getWithdrawal, { params: { id } });
    if (withdrawal.id !== id.toLowerCase()) {
      throw mismatch('payment', 'The service answered with another withdrawal.');
    }
    const inspection = inspectDraft(withdrawal.psbt, this.descriptor);
    return new Payment(this.#call, withdrawal, inspection, this.#ownEncryptedKey);
  }

  /**
   * Drafts, authorises and signs. An error that has `details.withdrawalId` came after the signature left:
   * the payment may still happen, so look that withdrawal up, and do not send again.
   */
  async send({
    password,
    onProgress,
    factor,
    ...order
  }: PaymentOrder & { password: string; factor?: SecondFactor; onProgress?: OnProgress }) {
    const payment = await this.draft(order);
    try {
      if (factor) await payment.authorize(factor);
      return await payment.sign(password, onProgress);
    } catch (error) {
      if (!payment.signed) await this.#release(payment.id);
      throw error;
    }
  }

  /** For `exportFile`. It is `undefined` when the user key lives in an outside signer. */
  async fetchUserKey(factor: SecondFactor) {
    const answer = await this.#call(wallets.releaseUserKey, { params: { id: this.id }, body: factor });
    return answer.encryptedUserKey;
  }

  /** The wallet file. A key goes into it only once it has been seen to open, and to be this wallet's. */
  async exportFile(key?: Unlocking) {
    if (key) await withUserKey(this.descriptor, key, () => {});
    return walletFileOf(this.record.name, this.descriptor, key?.encryptedUserKey);
  }

  #own<Claim extends { address: string; index: number }>(branch: Branch, claim: Claim): Claim {
    if (claim.address !== this.addressAt(branch, claim.index)) {
      throw mismatch('address', "The service gave an address that is not this wallet's.");
    }
    return claim;
  }

  /** Frees a draft's coins. If that fails, the draft expires by itself and the first error matters more. */
  async #release(id: string) {
    await this.#call(withdrawals.cancelWithdrawal, { params: { id } }).catch((error: unknown) => {
      if (!(error instanceof TercetError)) throw error;
    });
  }
}

export function walletFileOf(name: string, { network, text }: Descriptor, encryptedUserKey?: string) {
  const file: WalletFile = { name, network, descriptor: text, encryptedUserKey };
  return { file, fileText: formatWalletFile(file) };
}
