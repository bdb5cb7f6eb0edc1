import { formatAmount, parseAmount } from '../../core/amounts.ts';
import type { ComponentProps } from 'react';
import { Field } from './field.tsx';
import { parsed } from './parsed.ts';

/** `signed` marks money coming in with a plus. */
export function Amount({ sats, signed }: { sats: bigint; signed?: boolean }) {
  const sign = sats < 0n ? '−' : signed && sats > 0n ? '+' : '';
  return (
    <span className="amount">
      {sign}
      {formatAmount(sats < 0n ? -sats : sats, 'btc')} <span className="unit">BTC</span>
    </span>
  );
}

/** The text that an `AmountField` holds for an amount, and the amount that its text means. */
export const amountText = (sats: bigint) => formatAmount(sats, 'btc');
export const readAmount = (text: string) => parseAmount(text, 'btc');

/** Says the amount back in satoshis, where a slipped decimal point is easier to see. */
export function AmountField({ hint, problem, ...field }: ComponentProps<typeof Field>) {
  const amount = parsed(field.value, readAmount);
  return (
    <Field
      inputMode="decimal"
      end="BTC"
      problem={amount.problem ?? problem}
      hint={
        <>
          {amount.value !== undefined && `${amount.value.toLocaleString('en')} satoshis. `}
          {hint}
        </>
      }
      {...field}
    />
  );
}
