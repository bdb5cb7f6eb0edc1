// The steps that move no money and need no network.
import { derive } from '../../core/descriptor.ts';
import { TercetError } from '../../core/errors.ts';
import { EXPORT_FORMAT_NAMES, exportWallet as exportAs } from '../../core/exports/formats.ts';
import { privateKeyText } from '../../core/exports/key-text.ts';
import { MAX_INDEX } from '../../core/limits.ts';
import { CHANGE, RECEIVE, type NetworkName } from '../../core/names.ts';
import { publicKeyOf, rolesOf } from '../../core/recovery/unlock.ts';
import { MAX_WALLET_BYTES, readWallet } from '../../core/recovery/wallet.ts';
import { load, save } from './files.ts';
import { namesKeyFiles, gatherKeys, gatherLoneKey, type KeyOptions } from './keys.ts';
import { print, say } from '../terminal.ts';

export interface WalletOptions {
  wallet: string;
  network?: NetworkName;
  json?: true;
}

export const loadWallet = ({ wallet, network }: WalletOptions) =>
  load('The wallet file', wallet, MAX_WALLET_BYTES, (bytes) => readWallet(bytes, network));

export const lines = (rows: string[]) => rows.map((row) => `${row}\n`).join('');

export async function addresses(options: WalletOptions & { count: string; change?: true }) {
  const count = /^\d+$/.test(options.count) ? Number(options.count) : 0;
  if (count < 1 || count > MAX_INDEX + 1) {
    throw new TercetError('invalid_count', `--count is a whole number from 1 to ${MAX_INDEX + 1}.`);
  }
  const { descriptor } = await loadWallet(options);
  const branch = options.change ? CHANGE : RECEIVE;
  const list = Array.from({ length: count }, (_, index) => derive(descriptor, branch, index).address);
  print(options.json, list, lines(list));
}

export async function keys(options: WalletOptions & KeyOptions) {
  const roles = rolesOf(await gatherKeys(await loadWallet(options), options));
  const verdict =
    roles.length > 1
      ? 'These keys can spend from this wallet without the service.'
      : `The ${roles[0]} key works. Spending takes a second key.`;
  print(options.json, { keys: roles }, lines([verdict]));
}

export async function xprv(options: WalletOptions & KeyOptions) {
  const wallet = await loadWallet(options);
  const held = await gatherKeys(wallet, options);
  const texts = rolesOf(held).map((role) => [role, privateKeyText(wallet.descriptor, role, held[role]!)]);
  say('What follows is not encrypted. Whoever sees two keys can take the money.');
  print(options.json, Object.fromEntries(texts), lines(texts.map((pair) => pair.join(' '))));
}

export async function publicKey(options: KeyOptions & { json?: true }) {
  const key = await publicKeyOf(...(await gatherLoneKey(options)));
  print(options.json, { publicKey: key }, lines([key]));
}

export async function exportWallet(
  options: WalletOptions & KeyOptions & { format: string; withKeys?: true; out?: string },
) {
  const format = EXPORT_FORMAT_NAMES.find((name) => name === options.format.toLowerCase());
  if (!format)
    throw new TercetError('cannot_export', `--format is one of ${EXPORT_FORMAT_NAMES.join(', ')}.`);
  if (options.withKeys ? format !== 'electrum' : namesKeyFiles(options)) {
    throw new TercetError('cannot_export', 'Keys go into an export only with --format electrum --with-keys.');
  }
  const wallet = await loadWallet(options);
  const secrets = options.withKeys && (await gatherKeys(wallet, options));
  const { text } = exportAs(format, { ...wallet, secrets });
  if (secrets) say('This file holds unencrypted keys. Delete it once the money has moved.');
  if (options.out) await save(options.out, text);
  else process.stdout.write(text);
}
