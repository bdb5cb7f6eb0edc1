import { scrypt } from 'hash-wasm';

/** BIP38's scrypt alone, with none of the rest of a decryption. */
export const run = (salt, password) =>
  scrypt({
    password,
    salt,
    costFactor: 16384,
    blockSize: 8,
    parallelism: 8,
    hashLength: 64,
    outputType: 'binary',
  });
