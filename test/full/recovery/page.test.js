// The offline page, from file:// with the network off, after the service has gone.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parseDescriptor } from '../../../src/core/descriptor.ts';
import { base58check } from '../../../src/core/keys.ts';
import { fund, toHex } from '../../core/fixtures.js';
import { paperWallet, payTo, run, useRecover } from '../../recovery/support.js';
import { startRealChain } from '../../stack/real-chain.js';
import { authenticator, newEmail, strangerAddress } from '../../support/owner.js';
import { startTestService } from '../../support/service.js';
import { PHONE, useBrowser } from '../browser/harness/browser.js';
import {
  accessibilityFaults,
  button,
  field,
  fill,
  heading,
  press,
  see,
  seeAlert,
} from '../browser/harness/page.js';
import { beginWallet, copyKeycard, fact, openTab, proveWords, signUp } from '../browser/harness/steps.js';
import { readPdf } from './paper.js';

const PASSWORD = 'tin lantern café orbit 42';
const ROOT = new URL('../../../', import.meta.url).pathname;
const { open, showing, requests } = useBrowser();
const { recover, file, path } = useRecover();
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

let chain;
/** All that the owner has left: three sheets, as text and QR codes, and the saved page. */
let userSheet, backupSheet, heirSheet, savedPage;

beforeAll(async () => {
  chain = await startRealChain();
});
afterAll(() => chain?.stop());

async function download(page, name, fileName = 'download') {
  const [saved] = await Promise.all([page.waitForEvent('download'), press(page, name)]);
  const to = path(fileName);
  await saved.saveAs(to);
  return to;
}

async function print(page) {
  const pdf = path('sheets.pdf');
  await page.pdf({ path: pdf });
  return readPdf(pdf);
}

const choose = (page, label) => page.getByRole('radio', { name: new RegExp(`^${label}`) }).check();
const codeOn = (sheet, start) => sheet.codes.find((code) => start.test(code));
const descriptorOn = (sheet) => codeOn(sheet, /^sh\(/);
const keysShown = (page) => page.getByRole('list', { name: 'Keys' }).getByRole('listitem').allTextContents();

async function openOffline(walletText, options) {
  const page = await open(pathToFileURL(savedPage).href, { offline: true, baseURL: undefined, ...options });
  await fill(page, 'Wallet descriptor', walletText);
  await press(page, 'Open the wallet');
  return page;
}

async function addKey(page, role, text, password) {
  await fill(page, 'Key', text);
  if (password) await fill(page, 'Password or passphrase', password);
  await press(page, 'Add key');
  await see(page, `${role} key Accepted`);
}

async function order(page, to, amount = '') {
  await fill(page, 'Pay to', to);
  await fill(page, 'Amount', amount);
  await fill(page, 'Fee rate', '2');
  await press(page, 'Review');
  await heading(page, '3. Check and sign').waitFor();
}

async function receivedBy(address) {
  await chain.mine();
  const { total_amount: btc } = await chain.rpc('scantxoutset', 'start', [`addr(${address})`]);
  return Math.round(btc * 1e8);
}

test(
  'the owner prints the sheets and saves the page, and then the service goes',
  showing(async () => {
    const service = await startTestService({ chain });
    try {
      const page = await open(service.url);
      const email = newEmail();
      const owner = await signUp(page, {
        email,
        password: PASSWORD,
        authenticator: (uri) => authenticator(service, uri),
        async mailedLink() {
          await service.settle();
          return /http\S+#token=\S+/.exec(service.mailbox.to(email)[0].text)[0];
        },
      });
      await beginWallet(page, owner, { name: 'Savings' });
      savedPage = await download(page, 'Save recovery page', 'tercet-recovery.html');
      const sheets = await print(page);
      expect(sheets).toHaveLength(2);
      [userSheet, backupSheet] = sheets;
      await proveWords(page, (await copyKeycard(page)).words);

      await openTab(page, 'Keycard');
      await press(page, 'Make an heir’s sheet');
      await fill(page, 'Authenticator code', owner.code());
      await press(page, 'Confirm code');
      await fill(page, 'Password', PASSWORD);
      await press(page, 'Make the sheet');
      await button(page, 'Print the heir’s sheet').waitFor();
      [heirSheet] = await print(page);
      await page.close();
    } finally {
      await service.stop();
    }
    for (const { text } of [userSheet, backupSheet, heirSheet]) {
      expect(text).toContain(sha256(readFileSync(savedPage)));
    }
  }),
);

test(
  'the drill accepts the sheets’ text, and names each slip',
  showing(async () => {
    const page = await openOffline(userSheet.text, { viewport: PHONE });
    expect(userSheet.text).toContain(await fact(page, 'First address'));
    await fill(page, 'Password', PASSWORD.toUpperCase());
    await press(page, 'Unlock the user key');
    await seeAlert(page, 'Wrong password');
    await fill(page, 'Key', codeOn(backupSheet, /^\w+ /).split(' ').with(4, 'qqqq').join(' '));
    await press(page, 'Add key');
    await seeAlert(page, 'Word 5 is not in the list');
    await fill(page, 'Key', `${'abandon '.repeat(23)}art`);
    await press(page, 'Add key');
    await seeAlert(page, 'none of this wallet’s three keys');
    expect(await accessibilityFaults(page)).toEqual([]);

    await addKey(page, 'Backup', backupSheet.text);
    expect(await page.getByText('Your keycard works').count()).toBe(0);
    await fill(page, 'Password', PASSWORD);
    await press(page, 'Unlock the user key');
    await see(page, 'Your keycard works');

    await choose(page, 'Use another wallet');
    expect(await keysShown(page)).toEqual(['User key Not given', 'Backup key Not given']);
    await addKey(page, 'Backup', backupSheet.text);
    const exported = JSON.parse(readFileSync(await download(page, 'Save for Electrum, with keys'), 'utf8'));
    expect(['x1/', 'x2/', 'x3/'].map((name) => exported[name].xprv?.slice(0, 4))).toEqual([
      undefined,
      'tprv',
      undefined,
    ]);
  }),
);

test(
  'the QR codes, the password and a pasted transaction sweep the wallet',
  showing(async () => {
    const txid = await payTo(chain, parseDescriptor(descriptorOn(userSheet), 'regtest'), [
      [0, 900, 700_000],
      [1, 30, 300_000],
    ]);
    const to = strangerAddress();
    const page = await openOffline(descriptorOn(backupSheet));
    await choose(page, 'regtest');
    await press(page, 'Open the wallet');
    await choose(page, 'Move the money');
    await fill(page, 'Raw transactions', await chain.rpc('getrawtransaction', txid));
    await press(page, 'Find the coins');
    await page.getByText('Found 2 coins (0.01000000 BTC)').waitFor({ timeout: 180_000 });
    await order(page, to);
    await see(page, to);
    await addKey(page, 'User', codeOn(userSheet, /^6P/), PASSWORD);
    await addKey(page, 'Backup', codeOn(backupSheet, /^\w+ /));
    expect(await accessibilityFaults(page)).toEqual([]);
    await press(page, 'Sign');
    await chain.broadcast(await field(page, 'Signed transaction').inputValue());
    expect(await receivedBy(to)).toBe(1_000_000 - 1270);

    expect(requests.map(({ url }) => url).filter((url) => !/^(file|blob):/.test(url))).toEqual([]);
    expect(await page.evaluate(() => localStorage.length + sessionStorage.length)).toBe(0);
  }),
);

test(
  'the heir and the keeper of the backup sheet sign apart, and neither can finish alone',
  showing(async () => {
    await payTo(chain, parseDescriptor(descriptorOn(heirSheet), 'regtest'), [[0, 2, 500_000]]);
    const [to, scan, electrum] = [strangerAddress(), path('scan.json'), chain.electrumUrl];
    await recover('scan', {
      wallet: file(descriptorOn(heirSheet)),
      network: 'regtest',
      electrum,
      gap: 5,
      out: scan,
    });

    const heir = await openOffline(heirSheet.text);
    await choose(heir, 'Move the money');
    await field(heir, 'Scan file').setInputFiles(scan);
    await order(heir, to, '0.002');
    await addKey(heir, 'User', heirSheet.text);
    await press(heir, 'Sign');
    await heading(heir, 'Signed by one key').waitFor();
    const half = await download(heir, 'Save signed PSBT');

    const keeper = await openOffline(backupSheet.text);
    await choose(keeper, 'Sign a PSBT');
    await field(keeper, 'PSBT file').setInputFiles(half);
    await see(keeper, to);
    expect(await keysShown(keeper)).toEqual(['User key Has signed', 'Backup key Not given']);
    await press(keeper, 'Sign');
    await seeAlert(keeper, 'The user key has signed already');
    await addKey(keeper, 'Backup', backupSheet.text);
    await press(keeper, 'Sign');
    const signed = await download(keeper, 'Save signed transaction');
    await recover('broadcast', { files: [signed], network: 'regtest', electrum });
    expect(await receivedBy(to)).toBe(200_000);
  }),
);

test(
  'a paper key gives its public key, and going back keeps what was typed',
  showing(async () => {
    const { descriptor, secrets, fileText } = paperWallet();
    const page = await open(pathToFileURL(`${ROOT}dist/app/tercet-recovery.html`).href, {
      baseURL: undefined,
    });
    await press(page, 'Find a paper key’s public key');
    await fill(page, 'Key', base58check.encode(Uint8Array.of(0x80, ...secrets.user.privateKey, 1)));
    await press(page, 'Show the public key');
    expect(await field(page, 'Public key').inputValue()).toBe(toHex(descriptor.keys.user.publicKey));

    await press(page, 'Forget everything');
    await field(page, 'Wallet file').setInputFiles(file(fileText()));
    await choose(page, 'Move the money');
    const raw = toHex([...fund({ descriptor }, [{ amount: 90_000n }]).parents.values()][0]);
    await fill(page, 'Raw transactions', raw);
    await page.getByText('Search further').click();
    await fill(page, 'Gap', '5');
    await press(page, 'Find the coins');
    await order(page, strangerAddress());
    await press(page, 'Change the payment');
    await press(page, 'Back');
    expect(await field(page, 'Raw transactions').inputValue()).toBe(raw);
  }),
);

test('the page’s own policy lets nothing out, even with a network', () => {
  const html = readFileSync(savedPage, 'utf8');
  const policy = /http-equiv="Content-Security-Policy" content="([^"]*)"/.exec(html)[1];
  expect(policy.replace(/'sha256-[^']+'/g, 'HASH').split('; ')).toEqual([
    "default-src 'none'",
    "script-src HASH 'wasm-unsafe-eval'",
    'style-src HASH',
    'worker-src blob:',
    "base-uri 'none'",
    "form-action 'none'",
  ]);
});

test('a copy of the source elsewhere builds the same bytes', async () => {
  const copy = path('copy');
  for (const name of ['src', 'scripts', 'package.json', 'package-lock.json', 'tsconfig.json']) {
    cpSync(`${ROOT}${name}`, `${copy}/${name}`, { recursive: true });
  }
  symlinkSync(`${ROOT}node_modules`, `${copy}/node_modules`);
  const env = { PATH: process.env.PATH, TZ: 'Asia/Kathmandu', LANG: 'de_DE.UTF-8' };
  const { stdout, stderr } = await run(process.execPath, ['scripts/recovery-page.js'], { cwd: copy, env });
  const built = readFileSync(`${ROOT}dist/app/tercet-recovery.html`);
  expect(stdout + stderr).toBe(`${sha256(built)}  dist/app/tercet-recovery.html\n`);
  expect(built.includes('node_modules')).toBe(false);
});
