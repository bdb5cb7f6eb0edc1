import { base64, hex } from '@scure/base';
import { attempt } from './attempt.ts';
import { TercetError } from './errors.ts';
import { MAX_PSBT_BASE64_LENGTH } from './limits.ts';
import { textOf, unwrapped } from './text.ts';

/** The largest PSBT as wrapped hex in UTF-16. Check a file's size against it before reading the file. */
export const MAX_PSBT_FILE_BYTES = 3.25 * MAX_PSBT_BASE64_LENGTH;

const MAGIC_HEX = '70736274ff';
const MAGIC_BASE64 = 'cHNidP8';

const badPsbt = (message: string) => new TercetError('invalid_psbt', message);

/** Gives a saved or pasted PSBT as base64, from binary, base64 or hex. `readPsbt` judges what is in it. */
export function psbtFromFile(input: Uint8Array | string): string {
  if (input.length > MAX_PSBT_FILE_BYTES) throw badPsbt('That is too large to be a PSBT.');
  if (typeof input !== 'string' && hex.encode(input.subarray(0, 5)) === MAGIC_HEX)
    return base64.encode(input);

  const text = unwrapped(textOf(input));
  const asHex = runFrom(text.toLowerCase(), MAGIC_HEX, /[^0-9a-f]/);
  const asBase64 = runFrom(text, MAGIC_BASE64, /[^A-Za-z0-9+/]/);
  if (asBase64) {
    if (text.includes(`=${MAGIC_BASE64}`, text.indexOf(MAGIC_BASE64)))
      throw badPsbt('Give one PSBT at a time.');
    return asBase64.padEnd(4 * Math.ceil(asBase64.length / 4), '=');
  }
  if (asHex) {
    const bytes = attempt(() => hex.decode(asHex));
    if (!bytes) throw badPsbt('That PSBT is damaged: a hex digit is missing.');
    return base64.encode(bytes);
  }
  throw badPsbt(
    /^0[12]000000/.test(text)
      ? 'That is a finished transaction, not a PSBT. Save it again as a PSBT, without finalising it.'
      : `That is not a PSBT. Choose the .psbt file, or paste text that starts with ${MAGIC_BASE64}.`,
  );
}

function runFrom(text: string, start: string, stop: RegExp): string | undefined {
  const at = text.indexOf(start);
  return at < 0 ? undefined : text.slice(at).split(stop, 1)[0];
}
