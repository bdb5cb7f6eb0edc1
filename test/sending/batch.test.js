import { address, networks } from 'bitcoinjs-lib';
import fc from 'fast-check';
import { formatAmount } from '../../src/core/amounts.ts';
import { readBatch } from '../../src/core/batch/read.ts';
import { hashOfText, refusal } from '../core/fixtures.js';

const payee = (n) => address.toBech32(hashOfText(`payee ${n}`).subarray(0, 20), 0, networks.regtest.bech32);
const [A, B] = [payee(1), address.toBase58Check(hashOfText('legacy').subarray(0, 20), 196)];
const MISTYPED = A.slice(0, -1);
const MAINNET = 'bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4';

const read = (input, unit = 'btc') => readBatch(input, { network: 'regtest', unit });
const paid = (input, unit) => read(input, unit).recipients.map(({ address, amount }) => [address, amount]);

test.each([
  ['commas', `${A},0.015\n${B},1.25`],
  ['a header and CRLF', `address,amount\r\n${A},0.015\r\n${B},1.25\r\n`],
  ['semicolons and decimal commas', `Adresse;Betrag\n${A};0,015\n${B};1,25`],
  ['semicolons and decimal commas, with no header', `${A};0,015\n${B};1,25`],
  ['quoted decimal commas', `"Address","Amount"\n"${A}","0,015"\n"${B}","1,25"`],
  ['cells pasted from a sheet', `Cleaning, May\t${A}\t0,015\nRent\t${B}\t1,25`],
  ['typed spaces', `  ${A} 0,015\n\n${B}   1.25 BTC`],
  ['spaces after commas', `${A}, 0.015\n${B}, 1.25`],
  [
    'a title, empty rows and a total',
    `Wages, May 2026;;\n;;\nName;Address;BTC\nCleaning;${A};0,015\n;;\nRent;${B};1,25\nTotal;;1,265`,
  ],
  ['a title and no header', `Wages for May 2026\n${A},0.015\n${B},1.25`],
  ["Excel's sep line", `sep=;\naddress;amount\n${A};0,015\n${B};1,25`],
  ['a header in another language', `Osoite;Määrä\n${A};0,015\n${B};1,25`],
  ['sats by the header', `amount_sats,Bitcoin address\n"1,500,000",${A}\n125000000,${B}`],
  ['sats by the cell', `${A};1 500 000 sats\n${B};1,25`],
  [
    'other numbers beside it',
    `No,Email address,Address,Amount (EUR),Amount (BTC),BTC price\n1,a@b.c,${A},900,0.015,6\n2,,${B},75000,1.25,6`,
  ],
  ['a note over two lines', `address,amount,note\n${A},0.015,"one\ntwo, ""three"""\n${B},1.25,`],
  ['payment links and capitals', `bitcoin:${A.toUpperCase()}?amount=0.015\nbitcoin:${B}?amount=1.25,1.25`],
  ['a comment and a repeated header', `# draft\naddress,amount\n${A},0.015\naddress,amount\n${B},1.25`],
  ['a small amount in scientific notation', `${A};1,50E-02\n${B};1,25`],
  ['UTF-16', Buffer.from(`\ufeffaddress\tamount\r\n${A}\t0.015\r\n${B}\t1.25`, 'utf16le')],
  ['Windows-1252', Buffer.from(`Empfänger;Adresse;Betrag\rJörg;${A};0,015\rZoë;${B};1,25`, 'latin1')],
])('a list with %s', (_, input) => {
  expect(paid(input)).toEqual([
    [A, 1_500_000n],
    [B, 125_000_000n],
  ]);
});

test('the unit is the one chosen, unless the header says', () => {
  expect(read(`${A},5000`, 'sat')).toMatchObject({ unit: 'sat', recipients: [{ amount: 5000n }] });
  expect(read(`address,BTC\n${A},5`, 'sat')).toMatchObject({
    unit: 'btc',
    recipients: [{ amount: 500_000_000n }],
  });
});

test.each([
  ['a mistyped first address', `${MISTYPED},1\n${B},1`, /^Row 1: .*character is wrong/],
  ['a first address cut short', `bcrt1q,1\n${B},1`, /^Row 1: .*character is wrong/],
  ['a missing address', `Title\n\naddress,amount\n,1\n${B},1`, /^Row 4: Enter a Bitcoin address/],
  ['a missing amount', `${A},1\n${B}`, /^Row 2: Enter an amount/],
  ['another network', `${A},1\n\n${MAINNET},1`, /^Row 3: That is a mainnet address/],
  ['an ambiguous amount', `${A};1,500`, /^Row 1: 1,500 is ambiguous/],
  ['a decimal comma among commas', `${A},1,5`, /^Row 1: .*decimal comma/],
  ['the same under a header', `address,amount\n${A},1,5`, /^Row 2: .*decimal comma/],
  ['the same, spilling into a note', `address,amount,note\n${A},1,5`, /^Row 2: .*decimal comma/],
  ['thousands that spill into a note', `address,sats,note\n${A},600,000`, /^Row 2: .*600 or 600,000/],
  [
    'no address beside a name that could be a heading',
    `name,address,BTC\nBitcoin Club,,1\nRent,${B},1`,
    /^Row 2: Enter a/,
  ],
  [
    'no address beside a name that could be a sum',
    `name,address,BTC\nRent,${B},1\nTotal Gym,,1`,
    /^Row 3: Enter a/,
  ],
  ['a row hidden by quotes', `address,amount,note\n${A},1,"a\n${B},1,b"`, /^Row 2: It has a second address/],
  ['scientific notation', `address,sats\n${A},1.23E+08`, /^Row 2: .*scientific notation/],
  ['dust', `${A},0.00000293`, /^Row 1: 293 sat is too little/],
  ['euros', `address;Amount (€)\n${A};15`, /^Row 1: .*another unit/],
  ['euros in a column of their own', `address,amount,currency\n${A},15,EUR`, /^Row 2: .*BTC or sats/],
  ['millibitcoin', `address;mBTC\n${A};15`, /^Row 1: .*another unit/],
  ['dollars in a cell', `${A},$15`, /^Row 1: Write the amount as digits/],
  ['two amount columns', `address,BTC,sats\n${A},1,100000000`, /^Row 1: Columns 2 and 3/],
  ['a cell that contradicts the header', `address,sats\n${A},1 BTC`, /^Row 2: .*sats are expected/],
  ['a link for another amount', `bitcoin:${A}?amount=2,1`, /^Row 1: .*another amount/],
  ['two addresses', `${A},${B},1`, /^Row 1: Two cells/],
  ['a payment that is commented out', `${A},1\n# ${B},1`, /^Row 2: Remove this row/],
  ['an open quote', `address,amount,note\n${A},1,"rent\n${B},1,x`, /^Row 2: A quotation mark/],
  ['no rows', 'address,amount\n\n', /nobody to pay/],
  ['a workbook', Buffer.from('PK\x03\x04\x14\x00'), /save it as CSV/],
  ['an old workbook', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /save it as CSV/],
  ['too many bytes', ' '.repeat(1_000_001), /too large/],
])('%s is refused', (_, input, message) => {
  expect(refusal(() => read(input))).toMatchObject({
    code: 'invalid_batch',
    message: expect.stringMatching(message),
  });
});

test('2E-05 is how a spreadsheet saves 2,000 sat', () => expect(paid(`${A},2E-05`)).toEqual([[A, 2000n]]));

test('every faulty row is named at once', () => {
  const { details } = refusal(() => read(`${A},x\n${A},1\n${MISTYPED},1`));
  expect(details.problems.map(({ row }) => row)).toEqual([1, 3]);
});

test('1,000 rows are read, and 1,001 refused', () => {
  const rows = Array.from({ length: 1001 }, (_, at) => `${payee(at)},${1000 + at}`);
  expect(paid(rows.slice(1).join('\n'), 'sat').at(-1)).toEqual([payee(1000), 2000n]);
  expect(refusal(() => read(rows.join('\n'), 'sat')).message).toMatch(/1001 rows/);
});

const sheets = fc
  .record({
    amounts: fc.array(fc.bigInt(546n, 10n ** 10n), { minLength: 1, maxLength: 5 }),
    separator: fc.constantFrom(',', ';', '\t'),
    mark: fc.constantFrom('.', ','),
    newline: fc.constantFrom('\n', '\r\n', '\r', '\n\n'),
    title: fc.constantFrom([], ['Payouts, week 12; in bitcoin']),
    note: fc.string({ unit: fc.constantFrom(...'ab ,;"\n\t|é.') }),
    order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  })
  .map(({ amounts, separator, mark, newline, title, note, order }) => {
    const quoted = (cell) =>
      /["\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
    const line = (cells) => order.map((at) => quoted(cells[at])).join(separator);
    const rows = amounts.map((sats, at) =>
      line([payee(at), formatAmount(sats, 'btc').replace('.', mark), note]),
    );
    const text = [...title.map(quoted), line(['Address', 'Amount', 'Note']), ...rows].join(newline);
    return { text, expected: amounts.map((sats, at) => [payee(at), sats]) };
  });

test('any sheet that a spreadsheet could save reads back exactly', () => {
  const property = fc.property(sheets, ({ text, expected }) => void expect(paid(text)).toEqual(expected));
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test('a damaged sheet is refused, or pays only its own addresses; it never crashes', () => {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(3),
    fc.string({ unit: fc.constantFrom(...'",;\t\n 0e#\0\ufeff'), maxLength: 3 }),
  );
  const property = fc.property(
    sheets,
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    ({ text, expected }, edits) => {
      for (const [place, cut, added] of edits) {
        const at = place % text.length;
        text = text.slice(0, at) + added + text.slice(at + cut);
      }
      if (refusal(() => read(text))) return;
      const addresses = expected.map(([address]) => address);
      expect(paid(text).map(([address]) => address)).toEqual(addresses);
    },
  );
  fc.assert(property, { seed: 6, numRuns: 1000 });
});
