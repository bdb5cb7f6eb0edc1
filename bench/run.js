// npm run bench -- [NAME...] [--json FILE]
// A benchmark is a file in cases/ whose default export resolves to rows made by compare.js.
// It is handed `defer`, which takes whatever must be stopped afterwards.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { register } from 'node:module';
import { cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const root = fileURLToPath(new URL('..', import.meta.url));
const available = readdirSync(new URL('cases', import.meta.url))
  .filter((file) => file.endsWith('.js'))
  .map((file) => file.slice(0, -'.js'.length));

/** These take a quarter of an hour each, so they run only when named. */
const SLOW = ['sync-growth', 'withdraw-growth'];

async function runCase(name) {
  const started = [];
  try {
    const { default: measure } = await import(`./cases/${name}.js`);
    return await measure((part) => (started.push(part), part));
  } finally {
    for (const part of started.reverse()) await part.stop();
  }
}

async function main() {
  const { values, positionals } = parseArgs({
    options: { json: { type: 'string' } },
    allowPositionals: true,
  });
  const unknown = positionals.find((name) => !available.includes(name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${available.join(', ')}.`);
  // npm runs scripts from the project's root, and tells where the command was typed.
  const jsonFile = values.json && resolve(process.env.INIT_CWD ?? '', values.json);
  const rows = [];
  const save = () => jsonFile && writeFileSync(jsonFile, `${JSON.stringify(rows, null, 2)}\n`);
  // A path that cannot be written should fail before minutes of measuring.
  save();

  process.chdir(root);
  execFileSync(process.execPath, ['scripts/set-up.js'], { stdio: 'inherit' });
  register('./typescript.js', import.meta.url);

  for (const name of positionals.length
    ? new Set(positionals)
    : available.filter((name) => !SLOW.includes(name))) {
    console.log(`Measuring ${name}`);
    try {
      rows.push(...(await runCase(name)).map((row) => ({ name, ...row })));
      save();
    } catch (error) {
      console.error(`${name} failed: ${error.message}`);
      process.exitCode = 1;
    }
  }

  console.table(rows);
  console.log(
    `${cpus().length} × ${cpus()[0].model}, Node ${process.version}, load ${loadavg()[0].toFixed(1)}`,
  );
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
