// Which column of a batch holds what, by its header row.
import type { Unit } from '../amounts.ts';
import { TercetError } from '../errors.ts';

export interface Columns {
  count: number;
  /** Without one, each row's address is found by its looks. */
  address?: number;
  amount: number;
  unit?: Unit;
  /** A column that gives each row's unit. */
  currency?: number;
}

const words = (list: string) => new RegExp(`(?<!\\p{L})(${list})(?!\\p{L})`, 'iu');

const ADDRESS = words('address|addr|adresse|adres|adress|dirección|direccion|indirizzo|endereço');
const AMOUNT = words('amount|value|betrag|montant|importe|monto|importo|bedrag|valor|kwota|belopp');
const CURRENCY = /^(currency|unit|asset|währung|einheit|devise|moneda)$/i;
const SATS = words('sats?|satoshis?');
const BITCOIN = words('btc|xbt|bitcoins?');
const OTHER_UNIT = new RegExp(
  `[$€£¥]|${words('mbtc|[uµμ]btc|bits|msats?|usd|eur|euros?|dollars?|gbp|chf|jpy|cad|aud|brl|inr|fiat').source}`,
  'iu',
);
/** Figures that stand beside the amount in a sheet, in the same unit. */
const NOT_THE_AMOUNT = words('fees?|rate|price|balance|kurs');

/** `Amount (sats)` and `amountSats` alike. */
const spaced = (name: string) => name.replace(/(\p{Ll}{2})(\p{Lu})/gu, '$1 $2');
const unitOf = (name: string) => (SATS.test(name) ? 'sat' : BITCOIN.test(name) ? 'btc' : undefined);
const namesAmount = (name: string) =>
  !ADDRESS.test(name) &&
  !NOT_THE_AMOUNT.test(name) &&
  [AMOUNT, SATS, BITCOIN, OTHER_UNIT].some((kind) => kind.test(name));

export const isHeader = (cells: string[]) =>
  cells.filter(Boolean).length > 1 && cells.some((cell) => !/\d/.test(cell) && namesAmount(spaced(cell)));

const badHeader = (message: string) => new TercetError('invalid_batch', message);

export function readHeader(cells: string[]): Columns {
  const names = cells.map((cell, at) => ({ at, name: spaced(cell) }));
  const candidates = names.filter(({ name }) => namesAmount(name) && !OTHER_UNIT.test(name));
  const withUnit = candidates.filter(({ name }) => unitOf(name));
  const [amount, rival] = withUnit.length > 0 ? withUnit : candidates;
  if (!amount) throw badHeader('The amounts must be in BTC or sats, and this header names another unit.');
  if (rival) {
    throw badHeader(
      `Columns ${amount.at + 1} and ${rival.at + 1} could both be the amount. Rename or remove one.`,
    );
  }
  const addresses = names.filter(({ name }) => ADDRESS.test(name) && !/mail/i.test(name));
  return {
    count: cells.length,
    address: addresses.length === 1 ? addresses[0]!.at : undefined,
    amount: amount.at,
    unit: unitOf(amount.name),
    currency: names.find(({ name }) => CURRENCY.test(name))?.at,
  };
}
