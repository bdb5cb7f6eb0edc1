// Large word lists: import this file only with `import()`.
import { wordlist } from '@scure/bip39/wordlists/english.js';
import { ZxcvbnFactory } from '@zxcvbn-ts/core';
import * as common from '@zxcvbn-ts/language-common';
import * as english from '@zxcvbn-ts/language-en';

/** Whoever holds the encrypted key can guess offline, so this is 100 times zxcvbn's own top mark. */
const LEAST_GUESSES_LOG10 = 12;
const LEAST_LENGTH = 12;
/** zxcvbn's time grows faster than the length, and this much is enough to judge by. */
const JUDGED_LENGTH = 64;

const zxcvbn = new ZxcvbnFactory({
  dictionary: { ...common.dictionary, ...english.dictionary },
  graphs: common.adjacencyGraphs,
  translations: english.translations,
});

/** `advice` is absent when the password is strong enough; `fraction` is how near it comes. */
export function judgePassword(password: string, email: string): { fraction: number; advice?: string } {
  const obvious = [email, ...email.split(/[@.+_-]/), 'tercet', 'bitcoin', 'wallet', 'satoshi'];
  const { guessesLog10, feedback } = zxcvbn.check(password.slice(0, JUDGED_LENGTH), obvious);
  const length = [...password].length;
  const fraction = Math.min(1, guessesLog10 / LEAST_GUESSES_LOG10, length / LEAST_LENGTH);
  if (fraction === 1) return { fraction };
  const cause = feedback.warning ?? (length < LEAST_LENGTH ? `It has under ${LEAST_LENGTH} characters.` : '');
  return { fraction, advice: `Too easy to guess. ${cause} Use five or more unrelated words.` };
}

/** Six words from a list of 2,048: 66 bits. */
export function suggestPassphrase(): string {
  const draws = crypto.getRandomValues(new Uint16Array(6));
  return Array.from(draws, (draw) => wordlist[draw % wordlist.length]).join('-');
}
