// Builds the recovery page alone, and prints the SHA-256 to compare with a keycard's.
import { mkdirSync, writeFileSync } from 'node:fs';
import { buildRecoveryPage } from './build/recovery-page.js';
import { fromRoot } from './build/root.js';

const PATH = 'dist/app/tercet-recovery.html';

const { html, sha256 } = await buildRecoveryPage();
mkdirSync(fromRoot('dist/app'), { recursive: true });
writeFileSync(fromRoot(PATH), html);
console.log(`${sha256}  ${PATH}`);
