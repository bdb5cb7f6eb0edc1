import { scrypt as opensslScrypt } from 'node:crypto';
import type { Scrypt } from './scrypt.ts';

/** OpenSSL's, on libuv's thread pool. It cannot say how far it is, so progress goes from 0 to 1 in one step. */
export const scrypt: Scrypt = (password, salt, cost, length, onProgress) =>
  new Promise<Uint8Array>((resolve, reject) => {
    opensslScrypt(password, salt, length, cost, (error, key) =>
      error ? reject(error) : resolve(new Uint8Array(key.buffer, key.byteOffset, length)),
    );
  }).then((key) => {
    onProgress?.(1);
    return key;
  });
