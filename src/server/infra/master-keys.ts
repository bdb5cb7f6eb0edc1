import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';

const VERSION_BYTES = 8;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** A key's version is its fingerprint, so settings need no numbering. */
const versionOf = (key: Uint8Array) =>
  createHmac('sha256', key).update('tercet/master-key/version').digest().subarray(0, VERSION_BYTES);

/** AES-256-GCM, stored as version, nonce, tag, ciphertext. The first key encrypts; any of them decrypts. */
export class MasterKeys {
  readonly #keys: { key: Uint8Array; version: Buffer }[];

  constructor(keys: [Uint8Array, ...Uint8Array[]]) {
    this.#keys = keys.map((key) => ({ key, version: versionOf(key) }));
  }

  encrypt(plain: Uint8Array, associatedData: string): Buffer {
    const { key, version } = this.#keys[0]!;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(associatedData));
    const body = Buffer.concat([cipher.update(plain), cipher.final()]);
    return Buffer.concat([version, nonce, cipher.getAuthTag(), body]);
  }

  decrypt(stored: Buffer, associatedData: string): Buffer {
    const found = this.#keys.find(({ version }) => version.equals(stored.subarray(0, VERSION_BYTES)));
    if (!found)
      throw new Error('This secret was encrypted under a master key that the service was not given.');
    const tagStart = VERSION_BYTES + NONCE_BYTES;
    const nonce = stored.subarray(VERSION_BYTES, tagStart);
    const decipher = createDecipheriv('aes-256-gcm', found.key, nonce, { authTagLength: TAG_BYTES })
      .setAAD(Buffer.from(associatedData))
      .setAuthTag(stored.subarray(tagStart, tagStart + TAG_BYTES));
    return Buffer.concat([decipher.update(stored.subarray(tagStart + TAG_BYTES)), decipher.final()]);
  }
}
