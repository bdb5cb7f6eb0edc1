// The addresses that need a look. One that keeps failing rests for longer each time, so that it holds up no other.
import { statusOf } from '../../../electrum/hashes.ts';
import type { History, Status } from '../../../electrum/replies.ts';

const FIRST_REST_MS = 250;
const LONGEST_REST_MS = 600_000;
/** Fewer failures than this are taken for a race with the server, which any news ends. */
const STRIKES_OF_A_FAULT = 3;

interface Rest {
  strikes: number;
  until: number;
}

export class AddressQueue {
  /** The status that the server last gave; `undefined` when the address must be subscribed to. */
  #waiting = new Map<string, Status | undefined>();
  readonly #rests = new Map<string, Rest>();
  /** Histories that an update had no room for. Asking again each time would make a long scan quadratic. */
  readonly #unfinished = new Map<string, History>();

  add(scripthash: string, status?: Status): void {
    this.#unfinished.delete(scripthash);
    const rest = this.#rests.get(scripthash);
    if (!rest) this.#waiting.set(scripthash, status);
    else if (rest.strikes < STRIKES_OF_A_FAULT) rest.until = 0;
  }

  /** Puts back what was taken, unless there is later news of it. */
  restore(scripthash: string): void {
    if (!this.#isQueued(scripthash)) this.#waiting.set(scripthash, undefined);
  }

  /** The same, for an address whose history need not be read again. */
  carryOver(scripthash: string, history: History): void {
    if (this.#isQueued(scripthash)) return;
    this.#waiting.set(scripthash, statusOf(history));
    this.#unfinished.set(scripthash, history);
  }

  /** Gives a history that was carried over, once. */
  takeHistory(scripthash: string): History | undefined {
    const history = this.#unfinished.get(scripthash);
    this.#unfinished.delete(scripthash);
    return history;
  }

  #isQueued(scripthash: string): boolean {
    return this.#waiting.has(scripthash) || this.#rests.has(scripthash);
  }

  /** `stalled`: asking about it cost the connection. */
  postpone(scripthash: string, stalled = false): void {
    const strikes = Math.max(
      (this.#rests.get(scripthash)?.strikes ?? 0) + 1,
      stalled ? STRIKES_OF_A_FAULT : 0,
    );
    // News that came meanwhile counts as news, and is not lost to the rest.
    const hasNews = this.#waiting.delete(scripthash) && strikes < STRIKES_OF_A_FAULT;
    const restMs = Math.min(FIRST_REST_MS * 4 ** (strikes - 1), LONGEST_REST_MS);
    this.#rests.set(scripthash, { strikes, until: hasNews ? 0 : performance.now() + restMs });
  }

  succeeded(scripthash: string): void {
    // News of it may have come while it was being looked at.
    if (this.#rests.delete(scripthash)) this.#waiting.set(scripthash, undefined);
  }

  isResting(scripthash: string): boolean {
    const rest = this.#rests.get(scripthash);
    return rest !== undefined && rest.strikes >= STRIKES_OF_A_FAULT && rest.until > performance.now();
  }

  /** A new block may be what a race was waiting for, and may have outdated any history. */
  onNewTip(): void {
    this.#unfinished.clear();
    for (const scripthash of this.#rests.keys()) this.add(scripthash);
  }

  take(): Map<string, Status | undefined> {
    const taken = this.#waiting;
    this.#waiting = new Map();
    for (const [scripthash, { until }] of this.#rests) {
      if (until <= performance.now()) taken.set(scripthash, undefined);
    }
    return taken;
  }
}
