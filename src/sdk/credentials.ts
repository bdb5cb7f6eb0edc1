// The password and the email key every seal, and the password encrypts every user key. All are made anew
// here and sent in one request, so a failure on the way changes nothing.
import { bytesToHex } from '@noble/hashes/utils.js';
import { checkPassword, getAccount } from '../core/api/accounts.ts';
import type { Action } from '../core/api/actions.ts';
import * as api from '../core/api/credentials.ts';
import { listWallets } from '../core/api/wallets.ts';
import { deriveLogin } from '../core/crypto/login.ts';
import type { OnProgress } from '../core/crypto/scrypt.ts';
import { TercetError } from '../core/errors.ts';
import { RECEIVE, type NetworkName } from '../core/names.ts';
import { sealContact, sealWallet } from '../core/seal.ts';
import type { WalletFile } from '../core/wallet-file.ts';
import { AddressBook } from './address-book.ts';
import type { Call, SecondFactor } from './api.ts';
import { mismatch } from './mismatch.ts';
import { openSealed } from './open-wallet.ts';
import { reencryptUserKey } from './user-key.ts';
import { walletFileOf } from './wallet.ts';

export interface CredentialsChange {
  password: string;
  newPassword?: string;
  newEmail?: string;
  factor: SecondFactor;
  onProgress?: OnProgress;
}

export interface ChangedCredentials {
  /** The old password and email hold until this applies. */
  action: Action;
  /** For each wallet with a stored key, what its new sheet needs. The file opens with the new password. */
  keycards: { file: WalletFile; firstAddress: string }[];
}

export async function changeCredentials(
  call: Call,
  network: NetworkName,
  { password, newPassword = password, newEmail, factor, onProgress }: CredentialsChange,
): Promise<ChangedCredentials> {
  const [{ email }, { items }] = await Promise.all([call(getAccount), call(listWallets)]);
  const records = items.filter(({ seal, passwordLost }) => seal !== null && !passwordLost);
  const steps = 2 + records.length;
  const step = (at: number) => (done: number) => onProgress?.((at + done) / steps);

  const old = await deriveLogin(email, password, step(0));
  const currentLoginSecret = bytesToHex(old.loginSecret);
  // Asked first, or a mistyped password would look like tampering.
  await call(checkPassword, { body: { loginSecret: currentLoginSecret } });
  // Sealing anew what the old seal does not vouch for would make a swapped key trusted for good.
  const wallets = records.map((record) =>
    openSealed(call, { id: record.id, network, sealKey: old.sealKey }, record),
  );
  const { contacts } = await new AddressBook(call, network, old.sealKey).list();

  const released = await call(api.startCredentialsChange, { body: factor });
  const { loginSecret, sealKey } = await deriveLogin(newEmail ?? email, newPassword, step(1));
  const resealed = [];
  const keycards = [];
  for (const [at, wallet] of wallets.entries()) {
    const { id, descriptor, record } = wallet;
    const seal = sealWallet(sealKey, { network, id, descriptor: descriptor.text });
    if (!record.hasEncryptedUserKey) {
      resealed.push({ id, seal });
      continue;
    }
    const oldKey = released.wallets.find((entry) => entry.id === id)?.encryptedUserKey;
    if (!oldKey) throw mismatch('key', `The service held back the key of "${record.name}".`);
    const unlocking = { encryptedUserKey: oldKey, password, onProgress: step(2 + at) };
    const encryptedUserKey = await reencryptUserKey(descriptor, unlocking, newPassword).catch(blameTheKey);
    resealed.push({ id, seal, encryptedUserKey });
    const { file } = walletFileOf(record.name, descriptor, encryptedUserKey);
    keycards.push({ file, firstAddress: wallet.addressAt(RECEIVE, 0) });
  }

  const action = await call(api.changeCredentials, {
    body: {
      currentLoginSecret,
      loginSecret: bytesToHex(loginSecret),
      email: newEmail,
      wallets: resealed,
      contacts: contacts.map(({ id, address, name }) => ({
        id,
        seal: sealContact(sealKey, { network, address, name }),
      })),
    },
  });
  return { action, keycards };
}

function blameTheKey(error: unknown): never {
  if (!(error instanceof TercetError) || error.code !== 'wrong_password') throw error;
  throw mismatch('key', 'Your password is right, but does not open a key that the service holds.');
}
