// An outside signer's public key, as pasted or from the file that its device or wallet exports.
import { attempt } from '../attempt.ts';
import { TercetError } from '../errors.ts';
import { parsePublicKey } from '../keys.ts';
import type { NetworkName, ScriptTypeName } from '../names.ts';
import { SCRIPT_TYPES } from '../script-types.ts';
import { textOf, unwrapped } from '../text.ts';

export const MAX_SIGNER_FILE_BYTES = 100_000;

/** Where devices keep the key for each script type. */
const USUAL_PATHS: Record<ScriptTypeName, RegExp> = {
  p2sh: /^\[\w+\/(45h|48h\/\d+h\/\d+h\/0h\])/,
  'p2sh-p2wsh': /\/48h\/\d+h\/\d+h\/1h\]/,
  p2wsh: /\/48h\/\d+h\/\d+h\/2h\]/,
};
const KEY_EXPRESSION = /(\[[^[\]]{0,200}\])?([a-zA-Z]pub\w{107})(\/[\d<;>/*h']*)?/g;
const USUAL_STEPS = [undefined, '/<0;1>/*', '/0/*', '/1/*', '/**'];

const badKey = (message: string) => new TercetError('invalid_key', message);

/** Gives `[fingerprint/path]xpub`, or a fixed key in hex. Of several keys, it takes the one for the script type. */
export function readSignerKey(input: Uint8Array | string, scriptType: ScriptTypeName, network: NetworkName) {
  if (input.length > MAX_SIGNER_FILE_BYTES) throw badKey('That is too large to be a device’s key export.');
  const text = textOf(input).trim();
  if (/[xyztuv]prv\w{107}/i.test(unwrapped(text))) {
    throw badKey('That holds a private key. Keep it secret, and export the public key instead.');
  }
  const found = /^(\{|\[\s*\{)/.test(text) ? keysInJson(text) : keysInText(text);
  // A device's file also lists its single-signature keys, which are refused when nothing else is there.
  const parse = (key: string) => parsePublicKey(key, network).text;
  const keys = [...new Set(found.flatMap((key) => attempt(() => parse(key)) ?? []))];
  if (keys.length === 0) return parse(found[0] ?? text);

  const fitting = new Set(found).size > 1 ? keys.filter((key) => USUAL_PATHS[scriptType].test(key)) : keys;
  if (fitting.length === 1) return fitting[0]!;
  const { label } = SCRIPT_TYPES[scriptType];
  throw badKey(
    fitting.length === 0
      ? `None of the keys here is for ${label} multisig. Choose another address type, or paste the one key.`
      : `There are ${fitting.length} keys here for ${label} multisig. Paste only the one that you mean.`,
  );
}

const expression = (fingerprint: string, path: string, key: string) =>
  `[${fingerprint}${path.replace(/^m?\/?(?=\d)/i, '/').replace(/^m$/i, '')}]${key}`;

function keysInText(text: string): string[] {
  // BIP129's key record: version, token, key, description, signature.
  const record = /^BSMS 1\.0\s+[0-9a-f]+\s+(\[[^\]]*\]0[23][0-9a-f]{64})\s/i.exec(text);
  if (record) return [record[1]!];
  const labelled = /Derivation: *(\S+)\s+(?:Format:.*\s+)?([0-9a-f]{8}): *(\w+)/gi;
  const compact = unwrapped(
    text.replace(labelled, (_, path, fingerprint, key) => expression(fingerprint, path, key)),
  );
  return [...compact.matchAll(KEY_EXPRESSION)].map(([, origin = '', key, steps]) => {
    if (!USUAL_STEPS.includes(steps)) throw badKey('Give the key without the steps that follow it.');
    return origin + key;
  });
}

type Entry = Record<string, unknown>;

const isEntry = (value: unknown): value is Entry => typeof value === 'object' && value !== null;
const pick = (entry: Entry, ...names: string[]) =>
  names.map((name) => entry[name]).find((value) => typeof value === 'string');
const fingerprintIn = (entry: Entry) =>
  pick(entry, 'xfp', 'fingerprint', 'root_fingerprint', 'MasterFingerprint');

function keysInJson(text: string): string[] {
  const file = attempt(() => JSON.parse(unwrapped(text)) as Entry);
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
