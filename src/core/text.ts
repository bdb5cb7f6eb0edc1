import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A file's text, by the Encoding Standard: UTF-8, or what its byte-order mark says. Pasted text stays as it is. */
export const textOf = (input: Uint8Array | string): string =>
  typeof input === 'string' ? input : legacyHookDecode(input);

/** Without the spaces, line breaks, invisible marks and "> " quoting that paper and mail add to a long string. */
export const unwrapped = (text: string) => text.replace(/^[> ]+/gm, '').replace(/[\s\p{Cf}]+/gu, '');
