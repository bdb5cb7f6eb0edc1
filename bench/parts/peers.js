// Peers are installed on first use, beside the full tests' tools, so that the project does not depend on them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { TOOLS } from '../../test/stack/processes.js';

function installed(name, install) {
  const folder = join(TOOLS, name);
  const mark = join(folder, '.installed');
  if (!existsSync(mark)) {
    mkdirSync(folder, { recursive: true });
    install((command, ...args) => execFileSync(command, args, { cwd: folder }));
    writeFileSync(mark, '');
  }
  return folder;
}

export function wasmUtxo(version = '4.17.0') {
  const folder = installed(`wasm-utxo-${version}`, (run) => {
    // It has no dependencies.
    run('npm', 'pack', '--silent', `@bitgo/wasm-utxo@${version}`);
    run('tar', 'xzf', `bitgo-wasm-utxo-${version}.tgz`, '--strip-components=1');
  });
  return createRequire(join(folder, 'package.json'))('@bitgo/wasm-utxo');
}

/** The path of a Python that has `bdkpython`. */
export function bdkPython(version = '3.1.1') {
  const folder = installed(`bdkpython-${version}`, (run) => {
    run('python3', '-m', 'venv', '.');
    run('bin/pip', 'install', '--quiet', `bdkpython==${version}`);
  });
  return join(folder, 'bin/python');
}
