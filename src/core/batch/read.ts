// A list of recipients, typed or saved by a spreadsheet. No row that might be a payment is ever passed over.
import { parseAmount, type Unit } from '../amounts.ts';
import { attempt } from '../attempt.ts';
import { TercetError } from '../errors.ts';
import { MAX_RECIPIENTS } from '../limits.ts';
import type { NetworkName } from '../names.ts';
import { parseRecipient } from '../recipients.ts';
import { textOf } from '../text.ts';
import { checkNotDust } from '../tx/rules.ts';
import { isHeader, readHeader, type Columns } from './columns.ts';
import { addressLikeIn, looksLikeAddress, looksLikeNumber, rowsOf, type Row } from './rows.ts';

export interface Batch {
  recipients: { row: number; address: string; amount: bigint }[];
  /** The header's unit, or else the one given. */
  unit: Unit;
}

export interface BatchProblem {
  row: number;
  message: string;
}

/** A thousand rows of a thousand characters. */
export const MAX_BATCH_BYTES = 1_000_000;
const MAX_PROBLEMS = 20;
/** Txids and order numbers look like addresses too, but a row has few. */
const MAX_LONG_CODES = 8;
const DECIMAL_COMMA = 'Write amounts with no thousands separator, and a point for a decimal comma.';

const SPLIT_AMOUNT = { btc: /^\d+,\d+$/, sat: /^\d{1,3},\d{3}$/ };
const TOTAL = /^(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt)( amount| btc| sats)?:?$/i;
const WORKBOOK = /^(PK.\x04|.{0,8}\x11.{0,8}\x1a)/s; // eslint-disable-line no-control-regex

const bad = (message: string, details = {}) => new TercetError('invalid_batch', message, details);

/** Throws `invalid_batch`, whose `details.problems` name the rows. A unit in the header or in a cell overrules `unit`. */
export function readBatch(
  input: Uint8Array | string,
  { network, unit }: { network: NetworkName; unit: Unit },
): Batch {
  const rows = rowsOf(batchText(input));
  const firstPayment = rows.findIndex(({ cells }) => cells.some(looksLikeAddress));
  const above = firstPayment < 0 ? rows : rows.slice(0, firstPayment);
  const header = above.findLast(({ cells }) => isHeader(cells) && !cells.some(looksLikeNumber));
  const problems: BatchProblem[] = [];

  function atRow<Result>(row: Row, read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof TercetError)) throw error;
      problems.push({ row: row.number, message: error.message });
      return undefined;
    }
  }

  const columns = header && atRow(header, () => readHeader(header.cells));
  if (problems.length > 0) throw refusal(problems);
  const payments = rows.filter((row, at) => !isRemark(row, header, at < above.length));
  if (payments.length === 0) throw bad('There is nobody to pay. Give an address and an amount in each row.');
  if (payments.length > MAX_RECIPIENTS) {
    throw bad(`There are ${payments.length} rows, and one payment takes ${MAX_RECIPIENTS}. Split the list.`);
  }
  const recipients = payments.flatMap((row) => atRow(row, () => readRow(row, columns, network, unit)) ?? []);
  if (problems.length > 0) throw refusal(problems);
  return { recipients, unit: columns?.unit ?? unit };
}

/** The text of a file that can be a batch at all. */
export function batchText(input: Uint8Array | string): string {
  if (input.length > MAX_BATCH_BYTES) throw bad('That is too large to be a list of recipients.');
  const text = textOf(input);
  if (WORKBOOK.test(text)) throw bad('That is a workbook. In your spreadsheet program, save it as CSV.');
  return text;
}

function refusal(problems: BatchProblem[]) {
  const { row, message } = problems[0]!;
  const more = problems.length > 1 ? ` In all, ${problems.length} rows need correcting.` : '';
  return bad(`Row ${row}: ${message}${more}`, {
    problems: problems.slice(0, MAX_PROBLEMS),
    count: problems.length,
  });
}

/** Titles, headers, comments and totals. None has an address. */
function isRemark(
  { number, cells, broken }: Row,
  header: Row | undefined,
  aboveFirstAddress: boolean,
): boolean {
  if (broken || cells.some((cell) => addressLikeIn(cell).length > 0)) return false;
  const first = cells.find(Boolean)!;
  if (first.startsWith('#') || TOTAL.test(first)) return true;
  if (header) return number <= header.number || cells.join() === header.cells.join();
  return aboveFirstAddress && !cells.some(looksLikeNumber);
}

function readRow(row: Row, columns: Columns | undefined, network: NetworkName, unit: Unit) {
  const { number, cells, broken } = row;
  if (broken) throw bad('A quotation mark is not closed, or stands in the middle of a cell.');
  if (/^#\s*\w{25}/.test(cells[0]!)) throw bad('Remove this row, or its # if it is to be paid.');
  const addressAt = columns?.address ?? findAddress(cells);
  const { address, script, amount: linked } = parseRecipient(cells[addressAt] ?? '', network);
  const others = cells.filter((_, at) => at !== addressAt);
  if (holdsAddress(others, network)) {
    throw bad('It has a second address. Check its quotation marks and line breaks, or remove that address.');
  }
  const cell = columns ? amountUnder(columns, row, columns.unit ?? unit) : onlyNumber(others);
  const amount = cell === '' && linked !== undefined ? linked : readAmount(cell, columns?.unit, unit);
  if (linked !== undefined && linked !== amount) throw bad('The payment link asks for another amount.');
  checkNotDust(script, amount, number);
  return { row: number, address, amount };
}

/** A stray quote, or a lost line break, hides the next payment in another cell. */
function holdsAddress(cells: string[], network: NetworkName): boolean {
  const words = cells.flatMap(addressLikeIn);
  return words.length > MAX_LONG_CODES || words.some((word) => attempt(() => parseRecipient(word, network)));
}

function findAddress(cells: string[]): number {
  const found = cells.flatMap((cell, at) => (looksLikeAddress(cell) ? at : []));
  if (found.length > 1)
    throw bad('Two cells look like an address. Add a header row that names one "address".');
  return found[0] ?? cells.findIndex((cell) => cell && !looksLikeNumber(cell));
}

function amountUnder(
  { count, amount, currency, unit }: Columns,
  { cells, separator }: Row,
  likely: Unit,
): string {
  if (cells.slice(count).some(Boolean)) throw bad(`It has more cells than the header. ${DECIMAL_COMMA}`);
  const [cell = '', next = ''] = cells.slice(amount);
  // Unquoted, `1,5` or `600,000` would leave its second part under the next heading.
  if (separator === ',' && SPLIT_AMOUNT[likely].test(`${cell},${next}`)) {
    throw bad(
      `The amount could be ${cell} or ${cell},${next}. ${DECIMAL_COMMA} If ${cell} is meant, write ${cell}.0.`,
    );
  }
  const named = currency === undefined || unit ? '' : (cells[currency] ?? '');
  if (!/^(|btc|sats?|satoshis?)$/i.test(named)) throw bad('The amount must be in BTC or sats.');
  return cell && `${cell} ${named}`.trim();
}

/** With no header there is no telling which of two numbers is the amount. */
function onlyNumber(cells: string[]): string {
  const numbers = cells.filter(looksLikeNumber);
  if (numbers.length > 1) {
    throw bad(
      `It has more than one number. ${DECIMAL_COMMA} Otherwise add a header row that names the "amount".`,
    );
  }
  return numbers[0] ?? cells.find((cell) => /\d/.test(cell)) ?? '';
}

function readAmount(cell: string, headerUnit: Unit | undefined, unit: Unit): bigint {
  // Spreadsheets save 0.00002 as 2E-05. A large number saved that way has lost digits.
  if (/\de\+?\d/i.test(cell)) {
    throw bad(
      'The amount is in scientific notation, which rounds it. Format the column as a number, and save it again.',
    );
  }
  const [, lead, rest = '', places] = /^(\d)(?:[.,](\d{0,8}?)0{0,20})?e-0?([1-9])$/i.exec(cell) ?? [];
  const number = places ? `0.${'0'.repeat(Number(places) - 1)}${lead}${rest}` : cell;
  const written = /btc$/i.test(cell) ? 'btc' : /(sats?|satoshis?)$/i.test(cell) ? 'sat' : undefined;
  return parseAmount(number, headerUnit ?? written ?? unit);
}
