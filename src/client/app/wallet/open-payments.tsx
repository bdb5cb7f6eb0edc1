import { Link } from 'react-router';
import { cancelWithdrawal, listWithdrawals, type WithdrawalSummary } from '../../../core/api/withdrawals.ts';
import { sum } from '../../../core/amounts.ts';
import { Amount } from '../../ui/amount.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { Time } from '../../ui/time.tsx';
import { useAction } from '../../ui/use-action.ts';
import { LIVE, refresh, tercet, useApi } from '../service.ts';
import { useWallet } from './use-wallet.ts';

/** Payments that hold coins and that the network has not seen, so that the history lacks them. */
export function OpenPayments() {
  const request = { params: { id: useWallet().id }, query: { status: 'open' as const } };
  const { data } = useApi(listWithdrawals, request, { ...LIVE, gcTime: 0 });
  return data?.items.map((item) => {
    if (item.status === 'signed') return <Unsent key={item.id} withdrawal={item} />;
    return item.status !== 'broadcast' && <Unsigned key={item.id} withdrawal={item} />;
  });
}

const total = ({ recipients }: WithdrawalSummary) => (
  <Amount sats={sum(recipients.map(({ amount }) => amount))} />
);

function Unsent({ withdrawal }: { withdrawal: WithdrawalSummary }) {
  return (
    <Notice tone="warning" title="A signed payment is waiting for the network">
      <p>
        The service keeps trying to send {total(withdrawal)}. Do not send it again.{' '}
        {withdrawal.broadcastProblem}
      </p>
    </Notice>
  );
}

function Unsigned({ withdrawal }: { withdrawal: WithdrawalSummary }) {
  const { id, walletId, status, createdAt } = withdrawal;
  const waiting = status === 'waiting';
  const cancel = useAction(async () => {
    await tercet.call(cancelWithdrawal, { params: { id } });
    await refresh();
  });
  return (
    <Notice title={waiting ? 'A payment is waiting for approval' : 'A payment was not finished'}>
      <p>
        {total(withdrawal)}, begun <Time at={createdAt} />. Nothing has been sent, and its coins are set
        aside.
      </p>
      <ErrorNotice error={cancel.error} />
      <div className="row">
        {!waiting && (
          <Link className="button primary small" to={`/wallets/${walletId}/send?draft=${id}`}>
            Continue
          </Link>
        )}
        <Button small busy={cancel.busy} onClick={cancel.run}>
          Cancel payment
        </Button>
      </div>
    </Notice>
  );
}
