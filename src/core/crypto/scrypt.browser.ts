import { scryptAsync } from '@noble/hashes/scrypt.js';
import type { Scrypt } from './scrypt.ts';

export const scrypt: Scrypt = (password, salt, cost, dkLen, onProgress) =>
  scryptAsync(password, salt, { ...cost, dkLen, onProgress });
