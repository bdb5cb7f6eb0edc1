import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { TercetError } from '../../core/errors.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  EEXIST: 'it exists already, and is never overwritten',
};
const causeOf = ({ code = 'unknown' }: NodeJS.ErrnoException) => CAUSES[code] ?? code;

/** Errors use `name`, since a secret may have been typed in place of the path. */
export async function load<Value>(
  name: string,
  path: string,
  maxBytes: number,
  parse: (bytes: Uint8Array) => Value | Promise<Value>,
): Promise<Value> {
  const bytes = await buffer(createReadStream(path, { end: maxBytes })).catch((error: Error) => {
    throw new TercetError('unreadable_file', `${name} cannot be read: ${causeOf(error)}.`);
  });
  if (bytes.length > maxBytes) throw new TercetError('unreadable_file', `${name} is too large.`);
  try {
    return await parse(new Uint8Array(bytes));
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    const flag = error.code === 'network_needed' ? ' Use --network.' : '';
    throw new TercetError(error.code, `${name}: ${error.message}${flag}`);
  }
}

export async function save(path: string, content: string | Uint8Array): Promise<void> {
  await writeFile(path, content, { flag: 'wx', mode: 0o600 }).catch((error: Error) => {
    throw new TercetError('unwritable_file', `${path} cannot be written: ${causeOf(error)}.`);
  });
}
