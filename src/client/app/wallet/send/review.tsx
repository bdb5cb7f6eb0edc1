import { sum } from '../../../../core/amounts.ts';
import type { Review } from '../../../../sdk/review.ts';
import { Amount } from '../../../ui/amount.tsx';
import { Fact } from '../../../ui/facts.tsx';
import { Grouped } from '../../../ui/grouped.tsx';
import { Notice } from '../../../ui/notice.tsx';

const LARGE_FEE_PERCENT = 10n;

export function Recipients({ review }: { review: Review }) {
  return review.recipients.map(({ address, amount }, index) => (
    <div className="well stack tight" key={index}>
      <p className="figure">
        <Amount sats={amount} />
      </p>
      <p>
        <span className="muted">to</span> <Grouped text={address} />
      </p>
    </div>
  ));
}

/** Shows only what the SDK read from the transaction's own bytes. */
export function ReviewFacts({ review }: { review: Review }) {
  const paid = sum(review.recipients.map(({ amount }) => amount));
  const feePercent = paid > 0n ? (100n * review.fee) / paid : 0n;
  return (
    <>
      <Recipients review={review} />
      <dl className="facts">
        <Fact label={`Network fee, ${Number(review.feeRate.toFixed(2))} sat/vB`}>
          <Amount sats={review.fee} />
        </Fact>
        <Fact label="Total leaving the wallet">
          <strong>
            <Amount sats={review.total} />
          </strong>
        </Fact>
        <Fact label="Change, back to this wallet">
          {review.change.length ? <Amount sats={sum(review.change.map(({ amount }) => amount))} /> : 'None'}
        </Fact>
      </dl>
      {feePercent >= LARGE_FEE_PERCENT && (
        <Notice tone="warning" title={`The fee is ${feePercent}% of the amount`}>
          <p>If the payment can wait, go back and choose a lower rate.</p>
        </Notice>
      )}
    </>
  );
}
