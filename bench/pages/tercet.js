export { decryptKey as run } from '../../src/core/crypto/bip38.ts';
