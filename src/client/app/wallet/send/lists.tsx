import type { ReactNode } from 'react';
import { sum } from '../../../../core/amounts.ts';
import { outpointKey } from '../../../../core/tx/ids.ts';
import type { Review } from '../../../../sdk/review.ts';
import { Amount } from '../../../ui/amount.tsx';
import { Grouped } from '../../../ui/grouped.tsx';
import { ContactName } from '../../parts/contacts.tsx';
import './send.css';

export const totalOf = (items: { amount: bigint }[]) => sum(items.map(({ amount }) => amount));

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function LongList({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="long-list small" role="group" aria-label={label} tabIndex={0}>
      <ul className="list">{children}</ul>
    </div>
  );
}

export function Recipients({ recipients }: Pick<Review, 'recipients'>) {
  const [only] = recipients;
  if (!only) return null;
  return (
    <div className="well stack tight">
      <p className="figure">
        <Amount sats={totalOf(recipients)} />
      </p>
      {recipients.length === 1 ? (
        <p>
          <span className="muted">to</span> <ContactName address={only.address} />{' '}
          <Grouped text={only.address} />
        </p>
      ) : (
        <>
          <p className="muted">to {counted(recipients.length, 'recipient')}</p>
          <LongList label="Recipients">
            {recipients
              .toSorted((a, b) => a.address.localeCompare(b.address))
              .map(({ address, amount }, index) => (
                <li key={index}>
                  <Grouped text={address} />
                  <Amount sats={amount} />
                </li>
              ))}
          </LongList>
        </>
      )}
    </div>
  );
}

export function CoinList({ coins }: Pick<Review, 'coins'>) {
  return (
    <LongList label="Coins">
      {coins.map((coin) => (
        <li key={outpointKey(coin)}>
          <code>{`${coin.txid.slice(0, 12)}…:${coin.vout}`}</code>
          <Amount sats={coin.amount} />
        </li>
      ))}
    </LongList>
  );
}

/** Coins are spent whole, so a wait can lock far more than it pays. */
export function LockedCoins({ coins }: Pick<Review, 'coins'>) {
  return (
    <>
      <p>
        The wait locks {counted(coins.length, 'coin')} worth <Amount sats={totalOf(coins)} />, change
        included, until the payment goes or you cancel it.
      </p>
      <CoinList coins={coins} />
    </>
  );
}
