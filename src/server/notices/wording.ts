import { btc } from '../../core/amounts.ts';

export const utc = (time: Date) => `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;

export interface PaymentFacts {
  recipients: { address: string; amount: bigint }[];
  fee: bigint;
}

export function paymentLines({ recipients, fee }: PaymentFacts): string {
  const paid = recipients.map(({ address, amount }) => `  ${btc(amount)} to ${address}`);
  return [...(paid.length ? paid : ["  Only the wallet's own addresses are paid"]), `  ${btc(fee)} fee`].join(
    '\n',
  );
}
