import type { BodyOf } from '../core/api/route.ts';
import * as wallets from '../core/api/wallets.ts';
import { keyFromWords, newBackupWords } from '../core/backup-words.ts';
import { encryptKey } from '../core/crypto/bip38.ts';
import type { OnProgress } from '../core/crypto/scrypt.ts';
import { derive, makeDescriptor, parseDescriptor } from '../core/descriptor.ts';
import { randomKey } from '../core/keys.ts';
import { RECEIVE, type NetworkName } from '../core/names.ts';
import { sealWallet } from '../core/seal.ts';
import type { WalletFile } from '../core/wallet-file.ts';
import type { Call } from './api.ts';
import { checkProof, pickPositions } from './backup-proof.ts';
import { mismatch } from './mismatch.ts';
import { openSealed } from './open-wallet.ts';
import { walletFileOf, type Wallet } from './wallet.ts';

export interface WalletOptions extends Pick<
  BodyOf<typeof wallets.createWallet>,
  'name' | 'scriptType' | 'policy'
> {
  password: string;
  onProgress?: OnProgress;
}

/** A wallet whose backup is not proved yet. Its words live only here: if this is lost, begin again. */
export interface NewWallet {
  id: string;
  backupWords: readonly string[];
  file: WalletFile;
  fileText: string;
  /** For the keycard. The service does not watch it until the wallet is complete. */
  firstAddress: string;
  /** The positions of the words to ask for, counted from 1. */
  challenge: readonly number[];
  /** Seals the wallet, given the words that `challenge` asks for, or the whole phrase as one text. */
  complete(proof: readonly string[] | string): Promise<Wallet>;
  discard(): Promise<void>;
}

export async function beginWallet(
  call: Call,
  sealKey: Uint8Array,
  network: NetworkName,
  { name, scriptType = 'p2sh', policy, password, onProgress }: WalletOptions,
): Promise<NewWallet> {
  const backupWords = newBackupWords();
  const backup = keyFromWords(backupWords, scriptType, network);
  backup.secret.privateKey.fill(0);
  const user = randomKey(scriptType, network);
  const encryptedUserKey = await encryptKey(user.secret.privateKey, password, onProgress);
  user.secret.privateKey.fill(0);

  await discardAbandoned(call, name);
  const { id, descriptor: offered } = await call(wallets.createWallet, {
    body: {
      name,
      scriptType,
      policy,
      userKey: user.publicKey,
      encryptedUserKey,
      backupKey: backup.publicKey,
    },
  });

  // Only the third key is taken from the answer. `makeDescriptor` refuses one that repeats ours.
  const service = parseDescriptor(offered, network).keys.service.text;
  const descriptor = makeDescriptor({
    network,
    scriptType,
    user: user.publicKey,
    backup: backup.publicKey,
    service,
  });
  if (descriptor.text !== offered) {
    throw mismatch('key', 'The new wallet does not have the keys and type that were asked for.');
  }

  const params = { id };
  const challenge = pickPositions(backupWords.length);
  return {
    id,
    backupWords,
    ...walletFileOf(name.trim(), descriptor, encryptedUserKey),
    firstAddress: derive(descriptor, RECEIVE, 0).address,
    challenge,
    async complete(proof) {
      checkProof(backupWords, challenge, proof);
      const seal = sealWallet(sealKey, { network, id, descriptor: descriptor.text });
      const record = await call(wallets.sealWallet, { params, body: { seal } });
      if (record.descriptor !== descriptor.text) {
        throw mismatch('key', "The wallet's keys changed while it was being made.");
      }
      return openSealed(call, { id, network, sealKey }, record);
    },
    discard: () => call(wallets.discardWallet, { params }),
  };
}

/** A closed tab leaves an unsealed wallet, whose words may never have been written down. */
async function discardAbandoned(call: Call, name: string) {
  const { items } = await call(wallets.listWallets);
  for (const { id } of items.filter((wallet) => wallet.seal === null && wallet.name === name.trim())) {
    await call(wallets.discardWallet, { params: { id } });
  }
}
