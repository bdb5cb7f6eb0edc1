import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { refusePlainHttp } from '../../src/cli/exposure.ts';
import { readSetting, readSettings } from '../../src/cli/settings.ts';

const [KEY, NEXT] = ['ab', 'cd'].map((byte) => byte.repeat(32));
const ENV = {
  DATABASE_URL: 'postgres://tercet:hunter2@localhost/tercet',
  ELECTRUM_URL: 'tcp://127.0.0.1:50001',
  SMTP_URL: 'smtp://127.0.0.1:25',
  PUBLIC_URL: 'http://localhost:3000',
  TERCET_NETWORK: 'regtest',
  TERCET_MASTER_KEY: KEY,
};

const folder = mkdtempSync(join(tmpdir(), 'tercet-settings-'));
afterAll(() => rmSync(folder, { recursive: true }));
function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

test.each([
  ['plain', (text) => text],
  ['as Notepad saves it', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as PowerShell saves it', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['with comments and quotes', (text) => `# Mine\n\n${text.replace(/=(.*)/g, '="$1"')}\n`],
])('settings and secrets are read from files: %s', (_, save) => {
  const { TERCET_MASTER_KEY, ...rest } = ENV;
  file('key', save(`${KEY.toUpperCase().match(/.{8}/g).join(' ')}\n`));
  const lines = Object.entries({ ...rest, TERCET_MASTER_KEY_FILE: 'key' }).map((pair) => pair.join('='));
  expect(readSettings({ TERCET_SETTINGS: file('tercet.env', save(lines.join('\n'))) })).toEqual(
    readSettings(ENV),
  );
});

test('the environment comes before the settings file, and the newest key is last', () => {
  const TERCET_SETTINGS = file('other.env', 'TERCET_MASTER_KEY_FILE=absent\n');
  const keys = readSetting('TERCET_MASTER_KEY', { TERCET_SETTINGS, TERCET_MASTER_KEY: `${KEY}, ${NEXT}` });
  expect(keys.map((key) => key.toString('hex'))).toEqual([KEY, NEXT]);
});

test('every wrong setting is named, and no secret is repeated', () => {
  const wrong = {
    ...ENV,
    DATABASE_URL: 'mysql://tercet:hunter2@localhost',
    SMTP_URL_FILE: 'smtp-url',
    PORT: 'eighty',
    TERCET_NETWORK: '',
    TERCET_MASTER_KEY: undefined,
    TERCET_MASTER_KEY_FILE: KEY,
  };
  expect(() => readSettings(wrong)).toThrow(
    new Error(`The settings are not usable. Set them in the environment, or run: tercet init
  DATABASE_URL: must look like postgres://user:password@host/name
  Set SMTP_URL or SMTP_URL_FILE, not both.
  PORT: must be a port number
  TERCET_NETWORK is not set
  The file that TERCET_MASTER_KEY_FILE names cannot be read (ENOENT).`),
  );
  for (const TERCET_MASTER_KEY of [KEY.slice(1), '# none', KEY + NEXT])
    expect(() => readSettings({ ...ENV, TERCET_MASTER_KEY })).toThrow('must be 32 bytes as hex');
});

test.each([
  ['http://localhost:3000', '127.0.0.1', 0, true],
  ['http://[::1]:3000', '::1', 0, true],
  ['https://wallet.example', '127.0.0.1', 0, true],
  ['https://wallet.example', '0.0.0.0', 1, true],
  ['https://wallet.example', '0.0.0.0', 0, false],
  ['http://localhost:3000', '0.0.0.0', 1, false],
  ['http://wallet.example', '127.0.0.1', 1, false],
  ['http://localhost.example', '127.0.0.1', 0, false],
])('%s on %s behind %i proxies may be served: %s', (PUBLIC_URL, TERCET_HOST, TERCET_PROXIES, allowed) => {
  const check = expect(() => refusePlainHttp({ PUBLIC_URL, TERCET_HOST, TERCET_PROXIES }));
  (allowed ? check.not : check).toThrow('plain HTTP');
});
