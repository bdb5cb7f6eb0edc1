// A key as typed from paper or saved in a file. No message quotes any of it.
import { curve } from '#curve';
import { attempt } from '../attempt.ts';
import { listedWords, parseWords } from '../backup-words.ts';
import { TercetError } from '../errors.ts';
import { base58check, type PrivateKey } from '../keys.ts';
import { textOf, unwrapped } from '../text.ts';
import { PASSPHRASE_WORDS } from './heir-sheet.ts';

export const MAX_SECRET_BYTES = 20_000;
export const SHEET_WORDS = 24;

export type Secret =
  | { kind: 'words'; words: string[] }
  /** The passphrase is there when the text is an heir's sheet. */
  | { kind: 'encrypted'; text: string; passphrase?: string }
  | { kind: 'plain'; key: PrivateKey };

const badKey = (message: string) => new TercetError('invalid_key', message);

/** Looks ahead, so that a false start in a heading does not hide the key behind it. */
const shaped = (pattern: string) => new RegExp(`(?=(${pattern}))`, 'g');
const ENCRYPTED = shaped('6P\\w{56}');
const EXTENDED = shaped('[xyztuvYZUV]prv\\w{107}');
const WIF = shaped('[KLc]\\w{51}|[59]\\w{50}');

function find(shape: RegExp, text: string): string | undefined {
  const runs = Array.from(text.replaceAll('-', '').matchAll(shape), (match) => match[1]!);
  const found = new Set(runs.filter((run) => attempt(() => base58check.decode(run))));
  if (found.size > 1) throw badKey('There are several keys here. Give one at a time.');
  return [...found][0];
}

export const findEncryptedKey = (compact: string) => find(ENCRYPTED, compact);

export function readSecret(input: Uint8Array | string): Secret {
  if (input.length > MAX_SECRET_BYTES) throw badKey('That is too large to be a key.');
  const text = textOf(input);
  const compact = unwrapped(text);
  if (compact === '') throw badKey('There is no key here: it is empty.');

  const encrypted = findEncryptedKey(compact);
  if (encrypted) return { kind: 'encrypted', text: encrypted, passphrase: heirPassphrase(text) };
  const plain = find(EXTENDED, compact) ?? find(WIF, compact);
  if (plain) return { kind: 'plain', key: decodePlain(base58check.decode(plain)) };
  const words = attempt(() => parseWords(numberedWords(text)));
  if (words) return { kind: 'words', words };

  refuseMistyped(compact, text);
  return {
    kind: 'words',
    words: parseWords(paragraphOf(SHEET_WORDS, text)?.join(' ') ?? withoutHeadings(text)),
  };
}

function decodePlain(bytes: Uint8Array): PrivateKey {
  const key =
    bytes.length === 78
      ? { privateKey: bytes.slice(46), chainCode: bytes.slice(13, 45) }
      : { privateKey: bytes.slice(1, 33) };
  if (!curve.isPrivate(key.privateKey)) throw badKey('That private key is not valid.');
  return key;
}

function refuseMistyped(compact: string, text: string): void {
  if (wordsOn(text).filter(isListed).length >= PASSPHRASE_WORDS) return;
  if (/pub\w{100}/i.test(compact)) throw badKey('That is a public key or a descriptor, which cannot sign.');
  const name = [
    { shape: /prv[\w-]{80}/i, name: 'The xprv' },
    { shape: /(^|:)6P[\w-]{40}/i, name: 'The encrypted key' },
    { shape: /(^|:)[KLc59](?=.*\d)[\w-]{45,70}$/, name: 'The WIF key' },
  ].find(({ shape }) => shape.test(compact))?.name;
  if (name)
    throw badKey(`${name} fails its checksum: a character is wrong or missing, or in the wrong case.`);
}

const wordsOn = (text: string): string[] => text.match(/\p{L}+/gu) ?? [];
const isListed = (words: string) => attempt(() => listedWords(words)) !== undefined;
const unlabelledLines = (text: string) => text.split(/[\r\n]+/).map((line) => line.replace(/^\D*:/, ''));

/** A heading has several words, of which few are in the list. A lone slip is no heading. */
function withoutHeadings(text: string): string {
  const lines = unlabelledLines(text);
  const isHeading = (words: string[]) => words.length > 1 && 2 * words.filter(isListed).length < words.length;
  return lines.filter((line) => /^\s*\d/.test(line) || !isHeading(wordsOn(line))).join('\n');
}

/** The numbered list out of a whole sheet's text. The sheet's numbered steps come after it. */
function numberedWords(text: string): string {
  const entries = new Map<string, string>();
  for (const [entry, number] of text.matchAll(/\b(\d\d?)\.\s+\p{L}+/gu)) {
    if (!entries.has(number!)) entries.set(number!, entry);
  }
  return [...entries.values()].join(' ');
}

/** So many listed words in a row that have their lines to themselves, whatever prose is around them. */
function paragraphOf(count: number, text: string): string[] | undefined {
  return unlabelledLines(text)
    .map((line) => (isListed(line) ? line : '|'))
    .join('\n')
    .split('|')
    .map((paragraph) => attempt(() => listedWords(paragraph)))
    .find((words) => words?.length === count);
}

/** The passphrase as it was encrypted with, if the text holds the words of an heir's sheet. */
export const heirPassphrase = (text: string) => paragraphOf(PASSPHRASE_WORDS, text)?.join(' ');
