// Writes this version's samples of the stored formats to test/fixtures/formats/VERSION. Run it once for each
// release, after a build: node test/stack/with-postgres.js node scripts/stored-formats.js
import { build } from 'vite';
import { fromRoot } from './build/root.js';
import { forNode } from './build/settings.js';

// Bundled, because it uses the TypeScript sources and the keycard's React parts.
const outDir = fromRoot('.cache/stored-formats');
const rolldownOptions = {
  input: fromRoot('test/full/formats/make.js'),
  output: { entryFileNames: 'make.js' },
};
await build(forNode([], { ssr: { external: ['react', 'react-dom'] }, build: { outDir, rolldownOptions } }));
const { makeSamples } = await import(`${outDir}/make.js`);
await makeSamples(fromRoot(''));
