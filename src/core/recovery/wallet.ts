// The wallet to recover: from its file, or from what is printed on a keycard.
import { attempt } from '../attempt.ts';
import { withChecksum, withoutChecksum } from '../descriptor-checksum.ts';
import { parseDescriptor, type Descriptor } from '../descriptor.ts';
import { TercetError } from '../errors.ts';
import { NETWORK_NAMES, type NetworkName } from '../names.ts';
import { textOf, unwrapped } from '../text.ts';
import { parseWalletFile } from '../wallet-file.ts';
import { findEncryptedKey } from './secret.ts';

export const MAX_WALLET_BYTES = 200_000;

export interface Wallet {
  name: string;
  descriptor: Descriptor;
  encryptedUserKey?: string;
}

const badWallet = (message: string) => new TercetError('invalid_wallet_file', message);

/** `network` is needed only for a test network's descriptor that comes alone. */
export function readWallet(input: Uint8Array | string, network?: NetworkName): Wallet {
  if (input.length > MAX_WALLET_BYTES) throw badWallet('That is too large to be a wallet file.');
  const text = textOf(input).replace(/^[> ]+/gm, '');
  const wallet = /\{\s*["“]/.test(text) ? fromFile(text) : fromKeycard(text, network);
  if (network && network !== wallet.descriptor.network) {
    throw new TercetError('wrong_network', `This wallet is on ${wallet.descriptor.network}, not ${network}.`);
  }
  return wallet;
}

function fromFile(text: string): Wallet {
  // A mail puts a greeting and a signature around it, and a word processor curls its quotes.
  const json = text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  const { network, descriptor, ...rest } = parseWalletFile(
    json.includes('"') ? json : json.replace(/[“”]/g, '"'),
  );
  return { ...rest, descriptor: parseDescriptor(descriptor, network) };
}

function fromKeycard(text: string, given?: NetworkName): Wallet {
  const compact = unwrapped(text);
  const found = new Set(compact.match(/(sh\(wsh|wsh|sh)\(sortedmulti\([^#]{0,2000}(#\w{0,8})?/gi));
  const [typed] = found;
  if (!typed) {
    throw badWallet(
      'That is neither a wallet file nor a descriptor. On the keycard, the descriptor starts with sh( or wsh(.',
    );
  }
  if (found.size > 1) throw badWallet('There are several descriptors here. Give the one on the keycard.');

  const printed = /\bNetwork:\s*(\w+)/i.exec(text)?.[1]!.toLowerCase();
  const network = NETWORK_NAMES.find((name) => name === printed) ?? given;
  if (!network && /[tUV]pub\w{100}/.test(typed)) {
    throw new TercetError(
      'network_needed',
      'This wallet is on a test network. Name it, as the keycard does.',
    );
  }
  const descriptor = parseTyped(typed, network ?? 'mainnet');
  return { name: 'Tercet', descriptor, encryptedUserKey: findEncryptedKey(compact) };
}

function parseTyped(typed: string, network: NetworkName): Descriptor {
  if (attempt(() => withoutChecksum(typed))) return parseDescriptor(typed, network);
  // Case matters only inside the extended keys.
  const lowered = typed.replace(/\w+/g, (run) => (run.length > 100 ? run : run.toLowerCase()));
  // Each key has a checksum of its own, and so can show where in 450 characters the slip is.
  parseDescriptor(withChecksum(lowered.split('#')[0]!), network);
  return parseDescriptor(lowered, network);
}
