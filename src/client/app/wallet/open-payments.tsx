import { Link } from 'react-router';
import { sum } from '../../../core/amounts.ts';
import { cancelWithdrawal, listWithdrawals, type WithdrawalSummary } from '../../../core/api/withdrawals.ts';
import { Amount } from '../../ui/amount.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { Time } from '../../ui/time.tsx';
import { useAction } from '../../ui/use-action.ts';
import { LIVE, refresh, tercet, useApi } from '../service.ts';
import { sendPath } from './send/paths.ts';
import { ReplaceLinks } from './send/pending-actions.tsx';
import { useWallet } from './use-wallet.ts';

/** Payments that hold coins and that the network does not have. Waiting ones have a banner above every screen. */
export function OpenPayments() {
  const request = { params: { id: useWallet().id }, query: { status: 'open' as const } };
  const { data } = useApi(listWithdrawals, request, { ...LIVE, gcTime: 0 });
  return data?.items.map((item) => {
    if (item.status === 'signed') return !item.replacedBy && <Unsent key={item.id} withdrawal={item} />;
    return ['draft', 'authorized'].includes(item.status) && <Unsigned key={item.id} withdrawal={item} />;
  });
}

const whatItPays = ({ recipients }: WithdrawalSummary) =>
  recipients.length ? (
    <Amount sats={sum(recipients.map(({ amount }) => amount))} />
  ) : (
    'A transfer within this wallet'
  );

function Unsent({ withdrawal }: { withdrawal: WithdrawalSummary }) {
  const { id, walletId, createdAt, broadcastProblem } = withdrawal;
  return (
    <Notice tone="warning" title="A signed payment is waiting for the network">
      <p>
        {whatItPays(withdrawal)}, begun <Time at={createdAt} />. The network does not have it now, but it can
        still be paid. {broadcastProblem ?? 'The service is sending it; do not pay again.'}
      </p>
      <div className="row">
        <ReplaceLinks walletId={walletId} id={id} />
      </div>
    </Notice>
  );
}

function Unsigned({ withdrawal }: { withdrawal: WithdrawalSummary }) {
  const { id, walletId, createdAt } = withdrawal;
  const cancel = useAction(async () => {
    await tercet.call(cancelWithdrawal, { params: { id } });
    await refresh();
  });
  return (
    <Notice title="A payment was not finished">
      <p>
        {whatItPays(withdrawal)}, begun <Time at={createdAt} />. Nothing has been sent, and its coins are set
        aside.
      </p>
      <ErrorNotice error={cancel.error} />
      <div className="row">
        <Link className="button primary small" to={`${sendPath(walletId)}?draft=${id}`}>
          Continue
        </Link>
        <Button small busy={cancel.busy} onClick={cancel.run}>
          Cancel payment
        </Button>
      </div>
    </Notice>
  );
}
