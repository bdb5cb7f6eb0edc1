import { useNavigate } from 'react-router';
import { discardWallet, type Wallet } from '../../../core/api/wallets.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { useAction } from '../../ui/use-action.ts';
import { refresh, tercet } from '../service.ts';

/** A wallet whose backup was never proved. Its words were only in the tab that made them. */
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
        Its keys were never checked, so it has given out no address. Start again with new keys, and destroy
        any sheets, words or file from the first try.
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
