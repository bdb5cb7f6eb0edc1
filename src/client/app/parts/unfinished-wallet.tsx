import { useNavigate } from 'react-router';
import { discardWallet, type Wallet } from '../../../core/api/wallets.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { useAction } from '../../ui/use-action.ts';
import { refresh, tercet } from '../service.ts';

/** A wallet whose backup was never proved. That is only the service's word, so its paper must be kept. */
export function UnfinishedWallet({ wallet }: { wallet: Wallet }) {
  const navigate = useNavigate();
  const discard = useAction(async (next: '/' | '/wallets/new') => {
    await tercet.call(discardWallet, { params: { id: wallet.id } });
    await navigate(next, { state: { name: wallet.name } });
    await refresh();
  });
  return (
    <Notice tone="warning" title={`“${wallet.name}” was not finished`}>
      <p>
        The service says that its keys were never checked, and that it has given out no address. If so, start
        again with new keys.
      </p>
      <p>
        <strong>If you ever received money in this wallet, stop, and keep its keycard.</strong> The keycard
        and the recovery page can move that money without the service.
      </p>
      <ErrorNotice error={discard.error} />
      <div className="row">
        <Button small kind="primary" disabled={discard.busy} onClick={() => discard.run('/wallets/new')}>
          Start again
        </Button>
        <Button small disabled={discard.busy} onClick={() => discard.run('/')}>
          Discard
        </Button>
      </div>
    </Notice>
  );
}
