import { useState, type ReactNode } from 'react';
import { getChain } from '../../../../core/api/ledger.ts';
import type { FeeOrder } from '../../../../sdk/fee-checks.ts';
import type { Payment } from '../../../../sdk/payment.ts';
import type { Review } from '../../../../sdk/review.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { Card, StepHeading } from '../../../ui/page.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { useApi } from '../../service.ts';
import { Confirm, signsOutside } from './confirm.tsx';
import { DraftForm } from './draft-form.tsx';
import { FeeChoice, feeRateOf, type Chain } from './fee-choice.tsx';
import type { Fee } from './order.ts';

interface Props {
  wallet: Wallet;
  title: string;
  /** What it is called in "Review this …". */
  noun: string;
  speed: Fee['speed'];
  /** In sat/vB, where that is above the network's floor. */
  leastRate?: (floor: number) => number;
  draft: (order: FeeOrder) => Promise<Payment>;
  /** Further facts for the review. */
  facts?: (review: Review, feeRate: number) => ReactNode;
  aside: ReactNode;
  children: ReactNode;
}

/** From a fee rate to a signed transaction, for those that need no recipient typed. */
export function RateStep({ wallet, title, noun, speed, leastRate, draft, facts, aside, children }: Props) {
  const chain = useApi(getChain, {});
  const [typed, setTyped] = useState<Partial<Fee>>({});
  const [drafted, setDrafted] = useState<{ payment: Payment; feeRate: number }>();
  if (drafted) {
    return (
      <Confirm
        title={`Review this ${noun}`}
        payment={drafted.payment}
        outside={signsOutside(wallet)}
        onCancelled={() => setDrafted(undefined)}
      >
        {facts?.(drafted.payment.review, drafted.feeRate)}
      </Confirm>
    );
  }

  function form(known: Chain) {
    const least = leastRate?.(known.minFeeRate);
    const offered = { ...known, minFeeRate: least ?? known.minFeeRate };
    const fee = { speed, customRate: `${least ?? ''}`, ...typed };
    return (
      <DraftForm
        submit={`Review ${noun}`}
        typed={typed}
        onDraft={async (way) => {
          const feeRate = feeRateOf(fee, offered);
          setDrafted({ payment: await draft({ feeRate, ...way }), feeRate });
        }}
      >
        <FeeChoice chain={offered} fee={fee} onChange={(part) => setTyped({ ...typed, ...part })} />
      </DraftForm>
    );
  }

  return (
    <div className="with-aside">
      <Card>
        <StepHeading>{title}</StepHeading>
        {children}
        <Loaded query={chain}>{form}</Loaded>
      </Card>
      <div className="aside stack tight">{aside}</div>
    </div>
  );
}
