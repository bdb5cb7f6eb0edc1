import { promisify } from 'node:util';
import { json, type Request, type Response } from 'express';
import type { Route } from '../../core/api/route.ts';
import { TercetError } from '../../core/errors.ts';
import { MAX_BODY_BYTES, MAX_BODY_DEPTH, MAX_BODY_VALUES, MAX_LARGE_BODY_BYTES } from '../../core/limits.ts';

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, OPEN_OBJECT, CLOSE_ARRAY, CLOSE_OBJECT] = Buffer.from('"\\,[{]}');

/** Runs before parsing, because a few megabytes of brackets parse into gigabytes. */
function limitStructure(_req: unknown, _res: unknown, bytes: Buffer, encoding: string) {
  if (encoding !== 'utf-8') throw new TercetError('invalid_request', 'Send the body as UTF-8.');
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    else if (inString) at += byte === BACKSLASH ? 1 : 0;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
    else if (byte === COMMA) values++;
    if (depth > MAX_BODY_DEPTH || values > MAX_BODY_VALUES) {
      const limits = `${MAX_BODY_DEPTH} levels and ${MAX_BODY_VALUES} values`;
      throw new TercetError('body_too_large', `A JSON body may have at most ${limits}.`);
    }
  }
}

const parser = (limit: number) => promisify(json({ limit, inflate: false, verify: limitStructure }));
const parseSmall = parser(MAX_BODY_BYTES);
const parseLarge = parser(MAX_LARGE_BODY_BYTES);

export async function readJsonBody(route: Route, req: Request, res: Response): Promise<unknown> {
  if (req.is('json') === false && req.get('Content-Length') !== '0') {
    throw new TercetError('unsupported_media_type', 'Send the body as Content-Type: application/json.');
  }
  try {
    await (route.large ? parseLarge : parseSmall)(req, res);
  } catch (error) {
    if (error instanceof TercetError) throw error;
    const { type, limit } = error as { type?: string; limit?: number };
    if (type === 'entity.too.large') {
      throw new TercetError('body_too_large', `The body of this request may be at most ${limit} bytes.`);
    }
    // The parser's own message quotes the body, which may hold a secret.
    throw new TercetError('invalid_request', 'The body is not valid, uncompressed JSON.');
  }
  return req.body ?? {};
}
