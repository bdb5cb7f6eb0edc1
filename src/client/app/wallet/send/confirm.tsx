import { useEffect, useReducer } from 'react';
import { TercetError } from '../../../../core/errors.ts';
import type { Payment } from '../../../../sdk/payment.ts';
import { Button } from '../../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../../ui/notice.tsx';
import { StepHeading } from '../../../ui/page.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { PasswordPrompt } from '../../parts/password-prompt.tsx';
import { SecondFactorPrompt } from '../../parts/second-factor.tsx';
import { refresh, useAccount } from '../../service.ts';
import { Outcome } from './outcome.tsx';
import { Refusal } from './refusal.tsx';
import { ReviewFacts } from './review.tsx';

const isDraft = ({ withdrawal }: Payment) => ['draft', 'authorized'].includes(withdrawal.status);

interface Props {
  payment: Payment;
  /** It was begun elsewhere, so nothing typed here vouches for it. */
  resumed?: boolean;
  onCancelled: () => void;
}

export function Confirm({ payment, resumed, onCancelled }: Props) {
  const { email } = useAccount();
  const [, redraw] = useReducer((count: number) => count + 1, 0);

  // Leaving frees the coins. Should that fail, the wallet lists the draft until it expires.
  useEffect(
    () => () => {
      if (isDraft(payment)) void payment.cancel().then(refresh, refresh);
    },
    [payment],
  );

  /** After a failure only the service knows how far the payment got: it may have been sent, or have expired. */
  async function advance(step: Promise<unknown>) {
    try {
      await step;
    } catch (error) {
      if (error instanceof TercetError && error.code.endsWith('_mismatch')) throw error;
      await payment.refresh().catch(() => {});
      if (isDraft(payment)) throw error;
    } finally {
      redraw();
      void refresh();
    }
  }

  const cancel = useAction(async () => {
    await advance(payment.cancel());
    if (payment.withdrawal.status === 'cancelled' && !payment.signed) onCancelled();
  });

  if (!isDraft(payment) && !cancel.busy) return <Outcome payment={payment} onRestart={onCancelled} />;

  const shared = {
    secondary: (
      <Button busy={cancel.busy} onClick={cancel.run}>
        {resumed ? 'Cancel payment' : 'Back'}
      </Button>
    ),
    showError: (error: unknown) => <Refusal error={error} />,
  };

  return (
    <div className="with-aside">
      <section className="card stack">
        <StepHeading>Review this payment</StepHeading>
        {resumed && (
          <Notice tone="warning">This payment was begun earlier. If you do not know it, cancel it.</Notice>
        )}
        <ReviewFacts review={payment.review} />
        <hr />
        {payment.authorized ? (
          <PasswordPrompt
            submit="Sign and send"
            working="Unlocking your key and signing…"
            hint="It unlocks your key in this browser, for this one payment."
            onPassword={(password, report) => advance(payment.sign(password, report))}
            {...shared}
          />
        ) : (
          <SecondFactorPrompt
            patient
            email={email}
            submit="Confirm code"
            onProof={(factor) => advance(payment.authorize(factor))}
            {...shared}
          />
        )}
        <ErrorNotice error={cancel.error} />
      </section>
      <div className="aside stack tight">
        <h2>Compare the whole address</h2>
        <p>A Bitcoin payment cannot be called back. Check every group against what the recipient gave you.</p>
        <h2>Checked in your browser</h2>
        <p>
          These figures come from the very transaction that you will sign, not from the service’s word for it.
        </p>
        <h2>What is change?</h2>
        <p>
          Coins are spent whole, like banknotes. They are set aside while you review, and what is left over
          returns to a fresh address of yours.
        </p>
      </div>
    </div>
  );
}
