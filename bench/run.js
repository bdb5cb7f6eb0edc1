// npm run bench -- [NAME...] [--json FILE]
// A benchmark is a file in cases/ whose default export resolves to rows made by compare.js.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const root = fileURLToPath(new URL('..', import.meta.url));
const available = readdirSync(new URL('cases', import.meta.url))
  .filter((file) => file.endsWith('.js'))
  .map((file) => file.slice(0, -'.js'.length));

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

  for (const name of positionals.length ? new Set(positionals) : available) {
    console.log(`Measuring ${name}`);
    try {
      const { default: measure } = await import(`./cases/${name}.js`);
      rows.push(...(await measure()).map((row) => ({ name, ...row })));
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
