import { existsSync, readFileSync } from 'node:fs';

const folder = new URL('../../../shared/vectors/', import.meta.url);

/** Runs `define` on a public vector file, or leaves a skipped test that says why not. */
export function withVectors(file, define) {
  if (!existsSync(folder)) {
    process.stderr.write(`Skipping ${file}: there is no ../shared/vectors folder.\n`);
    test.skip(`${file}: needs ../shared/vectors`, () => {});
    return;
  }
  describe(file, () => {
    const text = readFileSync(new URL(file, folder), 'utf8');
    define(file.endsWith('.json') ? JSON.parse(text) : text);
  });
}
