// An outside signer's public key, as pasted or from the file that its device or wallet exports.
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { attempt } from '../attempt.ts';
import { TercetError } from '../errors.ts';
import { parsePublicKey } from '../keys.ts';
import type { NetworkName, ScriptTypeName } from '../names.ts';
import { parseRecipient } from '../recipients.ts';
import { SCRIPT_TYPES } from '../script-types.ts';
import { textOf, unwrapped } from '../text.ts';

export const MAX_SIGNER_FILE_BYTES = 100_000;

/** Where devices keep the key for each script type. */
const USUAL_PATHS: Record<ScriptTypeName, RegExp> = {
  p2sh: /^\[\w+\/(45h|48h\/\d+h\/\d+h\/0h\])/,
  'p2sh-p2wsh': /\/48h\/\d+h\/\d+h\/1h\]/,
  p2wsh: /\/48h\/\d+h\/\d+h\/2h\]/,
};
const EXTENDED_KEY = /(\[[^[\]]{0,200}\])?([a-zA-Z]pub(?!.pub)\w{107})(\/[\d<;>/*h']*)?/g;
const FIXED_KEY = /(\[[^[\]]{0,200}\])?\b0[23][0-9a-f]{64}\b/gi;
const USUAL_STEPS = [undefined, '/<0;1>/*', '/0/*', '/1/*', '/**'];
const FEWEST_SEED_WORDS = 12;

const badKey = (message: string) => new TercetError('invalid_key', message);

/** Gives `[fingerprint/path]xpub`, or a fixed key in hex. Of several keys, it takes the one for the script type. */
export function readSignerKey(input: Uint8Array | string, scriptType: ScriptTypeName, network: NetworkName) {
  if (input.length > MAX_SIGNER_FILE_BYTES) throw badKey('That is too large to be a device’s key export.');
  const text = textOf(input).trim();
  if (text === '') throw badKey('That is empty. Export the key again from the device.');
  if (/[xyztuv]prv\w{107}/i.test(unwrapped(text))) {
    throw badKey('That holds a private key. Keep it secret, and export the public key instead.');
  }
  const found = text.includes('{') ? keysInJson(text) : keysInText(text);
  if (found.length === 0) refuseLookalikes(text, network);
  // A device's file also lists its single-signature keys, which are refused when nothing else is there.
  const parse = (key: string) => parsePublicKey(key, network).text;
  const keys = [...new Set(found.flatMap((key) => attempt(() => parse(key)) ?? []))];
  if (keys.length === 0) return parse(found[0] ?? unwrapped(text));

  const fitting = new Set(found).size > 1 ? keys.filter((key) => USUAL_PATHS[scriptType].test(key)) : keys;
  if (fitting.length === 1) return fitting[0]!;
  const { label } = SCRIPT_TYPES[scriptType];
  throw badKey(
    fitting.length === 0
      ? `None of the keys here is for ${label} multisig. Choose another address type, or paste the one key.`
      : `There are ${fitting.length} keys here for ${label} multisig. Paste only the one that you mean.`,
  );
}

/** What else stands on a paper wallet or a seed card. */
function refuseLookalikes(text: string, network: NetworkName) {
  if (attempt(() => parseRecipient(text, network))) {
    throw badKey('That is an address. A wallet needs the public key: an xpub, or 66 digits in hex.');
  }
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  if (words.filter((word) => wordlist.includes(word)).length >= FEWEST_SEED_WORDS) {
    throw badKey('Those look like seed words, which are secret. Export the device’s public key instead.');
  }
}

const expression = (fingerprint: string, path: string, key: string) =>
  `[${fingerprint}${path.replace(/^m?\/?(?=\d)/i, '/').replace(/^m$/i, '')}]${key}`;

function keysInText(text: string): string[] {
  const keys = [...unwrapped(withColdcardOrigins(text)).matchAll(EXTENDED_KEY)];
  if (keys.length === 0) return text.match(FIXED_KEY) ?? [];
  return keys.map(([, origin, key = '', steps]) => {
    if (!USUAL_STEPS.includes(steps)) throw badKey('Give the key without the steps that follow it.');
    if (origin) return origin + key;
    // A device's screen shows the fingerprint and the path beside the key.
    const fingerprint = /\b(?:fingerprint|xfp)\W{1,10}([0-9a-f]{8})\b/i.exec(text)?.[1];
    const path = /\bm(\/\d+['’h]?)+/i.exec(text)?.[0];
    return keys.length === 1 && fingerprint && path ? expression(fingerprint, path, key) : key;
  });
}

/** In Coldcard's text a `Derivation:` holds for every `FINGERPRINT: xpub` after it. */
function withColdcardOrigins(text: string): string {
  let path: string | undefined;
  return text.replace(/Derivation:\s*(\S+)|\b([0-9a-f]{8}):\s*(?=.pub)/gi, (match, named, fingerprint) => {
    path = named ?? path;
    return fingerprint && path ? expression(fingerprint, path, '') : match;
  });
}

type Entry = Record<string, unknown>;

const isEntry = (value: unknown): value is Entry => typeof value === 'object' && value !== null;
const pick = (entry: Entry, ...names: string[]) =>
  names.map((name) => entry[name]).find((value) => typeof value === 'string');
const fingerprintIn = (entry: Entry) =>
  pick(entry, 'xfp', 'fingerprint', 'root_fingerprint', 'MasterFingerprint');

function keysInJson(text: string): string[] {
  // Whatever a mail or a note puts around the export is left out.
  const json = /\[?\{.*/s.exec(unwrapped(text))![0];
  const end = json.lastIndexOf(json.startsWith('[') ? ']' : '}');
  const file = attempt(() => JSON.parse(json.slice(0, end + 1)) as Entry);
  if (!file) throw badKey('That export is not complete JSON. Save it again from the device.');
  const children = Object.values(file).flat().filter(isEntry);
  // Coldcard's multisig export pairs each `p2wsh` with a `p2wsh_deriv`.
  const pairs = Object.keys(file).map((name) => ({ xpub: file[name], deriv: file[`${name}_deriv`] }));
  const keys = [file, ...children, ...pairs].flatMap((entry) => {
    const key = pick(entry, 'xpub', 'ExtPubKey');
    const path = pick(entry, 'deriv', 'derivation', 'path', 'bip32Path', 'AccountKeyPath');
    // Where both are given, the outer fingerprint is the device's and the inner one the account's.
    const fingerprint = fingerprintIn(file) ?? fingerprintIn(entry);
    return key && path && fingerprint ? [expression(fingerprint, path, key)] : [];
  });
  const found = keys.length > 0 ? keys : keysInText(text);
  if (found.length === 0) throw badKey('There is no extended public key in that file.');
  return found;
}
