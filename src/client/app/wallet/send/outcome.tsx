import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import type { WithdrawalStatus } from '../../../../core/api/withdrawals.ts';
import type { Payment } from '../../../../sdk/payment.ts';
import { Amount } from '../../../ui/amount.tsx';
import { Button } from '../../../ui/button.tsx';
import { Fact } from '../../../ui/facts.tsx';
import { Medallion, type IconName } from '../../../ui/icon.tsx';
import { ErrorNotice } from '../../../ui/notice.tsx';
import { StepHeading } from '../../../ui/page.tsx';
import { LIVE } from '../../service.ts';
import { Recipients } from './lists.tsx';
import { ReplaceLinks } from './pending-actions.tsx';

type Told = [icon: IconName, title: string, text: string];

const UNSIGNED: Told = ['clock', 'Payment not finished', 'Nothing has been sent.'];
const OUTCOMES: Record<WithdrawalStatus, Told> = {
  draft: UNSIGNED,
  authorized: UNSIGNED,
  waiting: ['clock', 'Payment waiting', 'It goes out once it is approved and its wait is over.'],
  signed: [
    'clock',
    'Payment signed',
    'The network does not have it now, and the service is sending it. Do not pay again.',
  ],
  broadcast: ['check', 'Payment sent', 'The network has it. It is confirmed once it is in a block.'],
  confirmed: ['check', 'Payment sent', 'It is in a block, and so confirmed.'],
  cancelled: ['close', 'Payment cancelled', 'Nothing was sent.'],
  expired: ['close', 'Payment expired', 'It was not signed in time. Nothing was sent.'],
  replaced: ['close', 'Payment replaced', 'Another transaction spent its coins. See the wallet’s activity.'],
};

/** A dishonest service could keep the signature, and take the money twice if it were paid again. */
const DROPPED_AFTER_SIGNING: Told = [
  'alert',
  'Payment stopped after you signed',
  'The service says that it sent nothing, but it may have your signature. Check with the recipient before you pay again.',
];

const OUTBID: Told = [
  'clock',
  'Payment being replaced',
  'Whichever version gets into a block first, stands.',
];

/** For a transaction that pays only the wallet. */
const TO_SELF: Partial<Record<WithdrawalStatus, Told>> = {
  broadcast: ['check', 'Transfer sent', 'It pays only this wallet, and is certain once it is in a block.'],
  confirmed: ['check', 'Transfer sent', 'It is in a block, and so confirmed.'],
};

export function Outcome({ payment, onRestart }: { payment: Payment; onRestart: () => void }) {
  const { data, error } = useQuery({
    queryKey: ['outcome', payment.id],
    queryFn: () => payment.refresh(),
    ...LIVE,
  });
  const { status, txid, walletId, broadcastProblem, replacedBy } = data ?? payment.withdrawal;
  const dropped = status === 'cancelled' || status === 'expired';
  const inFlight = status === 'signed' || status === 'broadcast';
  const paysSomeone = payment.review.recipients.length > 0;
  const [icon, title, text] =
    (dropped && payment.signed && DROPPED_AFTER_SIGNING) ||
    (inFlight && replacedBy && OUTBID) ||
    (!paysSomeone && TO_SELF[status]) ||
    OUTCOMES[status];
  return (
    <div className="with-aside">
      <section className="card stack">
        <div className="media">
          <Medallion name={icon} plain={icon !== 'check'} />
          <div>
            <StepHeading>{title}</StepHeading>
            <p className="muted" role="status">
              {text} {broadcastProblem}
            </p>
          </div>
        </div>
        <ErrorNotice error={error} />
        <Recipients recipients={payment.review.recipients} />
        {txid && (
          <dl className="facts">
            <Fact label="Network fee">
              <Amount sats={payment.review.fee} />
            </Fact>
            <Fact label="Transaction ID">
              <code>{txid}</code>
            </Fact>
          </dl>
        )}
        <div className="row actions">
          <Link className="button primary" to={`/wallets/${walletId}`}>
            Done
          </Link>
          {inFlight && !replacedBy && (
            <ReplaceLinks walletId={walletId} id={payment.id} takeBack={paysSomeone} />
          )}
          {dropped && !payment.signed && <Button onClick={onRestart}>Start again</Button>}
        </div>
      </section>
    </div>
  );
}
