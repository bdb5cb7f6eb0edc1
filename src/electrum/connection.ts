// JSON-RPC over one socket. Any fault but a refused request ends the connection and fails all that waits.
import type { Socket } from 'node:net';
import * as z from 'zod';
import { TercetError } from '../core/errors.ts';
import { refusal, unavailable } from './errors.ts';

/** Room for a 4 MB transaction as hex, and for Fulcrum's longest history. */
const MAX_LINE_BYTES = 16_000_000;
/** Enough to keep a server busy, and few enough that a throttled one still meets the deadline. */
const MAX_IN_FLIGHT = 100;
const FIRST_NUDGE_MS = 10;
const NEWLINE = 0x0a;

const envelope = z.object({
  id: z.int().nullish(),
  result: z.unknown().optional(),
  // Esplora sends a bare string.
  error: z.union([z.string(), z.object({ message: z.string() }).transform((e) => e.message)]).nullish(),
  method: z.string().optional(),
  params: z.unknown().optional(),
});

interface Request {
  method: string;
  params: unknown[];
  /** Throws if the result is not what the method promises. */
  accept(result: unknown): void;
  reject(error: TercetError): void;
  deadline?: NodeJS.Timeout;
}

interface Options {
  timeoutMs: number;
  /** Throws if the notification is malformed. */
  onNotification(method: string, params: unknown): void;
  onClose(cause: TercetError): void;
}

export class Connection {
  /**
   * ElectrumX holds replies back for a second, unless a kilobyte of them is waiting. With this set, a silence is
   * ended by asking for that much.
   */
  nudges = false;

  readonly #socket: Socket;
  readonly #options: Options;
  readonly #waiting = new Map<number, Request>();
  readonly #inFlight = new Map<number, Request>();
  #lastId = 0;
  #lastSentId = 0;
  #line: Buffer[] = [];
  #lineBytes = 0;
  #closedBy?: TercetError;
  #silence?: NodeJS.Timeout;
  #nudgeMs = FIRST_NUDGE_MS;

  constructor(socket: Socket, options: Options) {
    this.#socket = socket;
    this.#options = options;
    socket.on('data', (chunk) => this.#read(chunk));
    socket.on('close', () => this.close(unavailable('closed the connection')));
  }

  request<Result>(method: string, params: unknown[], reply: z.ZodType<Result>): Promise<Result> {
    if (this.#closedBy) return Promise.reject(this.#closedBy);
    this.#nudgeMs = FIRST_NUDGE_MS;
    return new Promise((resolve, reject) => {
      const accept = (result: unknown) => resolve(reply.parse(result));
      this.#waiting.set(++this.#lastId, { method, params, accept, reject });
      // Requests made together leave in one packet.
      if (this.#waiting.size === 1) queueMicrotask(() => this.#send());
    });
  }

  assertOpen(): void {
    if (this.#closedBy) throw this.#closedBy;
  }

  close(cause: TercetError): void {
    if (this.#closedBy) return;
    this.#closedBy = cause;
    this.#socket.destroy();
    clearTimeout(this.#silence);
    const [oldest] = this.#inFlight.values();
    oldest?.reject(new TercetError(cause.code, cause.message, { stalled: true }));
    for (const request of [...this.#inFlight.values(), ...this.#waiting.values()]) {
      clearTimeout(request.deadline);
      request.reject(cause);
    }
    this.#inFlight.clear();
    this.#waiting.clear();
    this.#options.onClose(cause);
  }

  // One request a line, never a JSON-RPC batch: servers differ in how large a batch may be.
  #send(): void {
    let lines = '';
    while (this.#waiting.size > 0 && this.#inFlight.size < MAX_IN_FLIGHT) {
      const id = ++this.#lastSentId;
      const request = this.#waiting.get(id)!;
      this.#waiting.delete(id);
      this.#inFlight.set(id, request);
      request.deadline = setTimeout(
        () => this.close(unavailable('did not answer in time')),
        this.#options.timeoutMs,
      );
      lines += `${JSON.stringify({ jsonrpc: '2.0', id, method: request.method, params: request.params })}\n`;
    }
    if (lines) this.#socket.write(lines);
    clearTimeout(this.#silence);
    if (this.nudges && this.#inFlight.size > 0)
      this.#silence = setTimeout(() => this.#nudge(), this.#nudgeMs);
  }

  #nudge(): void {
    const nextMs = 2 * this.#nudgeMs;
    this.request('blockchain.block.headers', [0, 7], z.unknown()).catch(() => {});
    this.#nudgeMs = nextMs;
  }

  #read(chunk: Buffer): void {
    for (let start = 0; start < chunk.length && !this.#closedBy;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const part = chunk.subarray(start, newline < 0 ? undefined : newline);
      start += part.length + 1;
      this.#line.push(part);
      this.#lineBytes += part.length;
      if (this.#lineBytes > MAX_LINE_BYTES) return this.close(unavailable('sent a reply that is too long'));
      if (newline < 0) break;
      const line = Buffer.concat(this.#line).toString();
      this.#line = [];
      this.#lineBytes = 0;
      try {
        if (line.trim()) this.#dispatch(envelope.parse(JSON.parse(line)));
      } catch {
        this.close(unavailable('sent a reply that makes no sense'));
      }
    }
    this.#send();
  }

  #dispatch({ id, result, error, method, params }: z.output<typeof envelope>): void {
    if (method !== undefined) return this.#options.onNotification(method, params);
    const request = this.#inFlight.get(id ?? 0);
    if (!request) throw new Error('a reply to no request');
    if (typeof error === 'string') request.reject(refusal(error));
    else request.accept(result);
    clearTimeout(request.deadline);
    this.#inFlight.delete(id!);
  }
}
