import { useState } from 'react';
import { useNavigate, useSearchParams } from 'react-router';
import { listWallets } from '../../../core/api/wallets.ts';
import type { NewWallet } from '../../../sdk/new-wallet.ts';
import { Button } from '../../ui/button.tsx';
import { Form } from '../../ui/form.tsx';
import { Page } from '../../ui/page.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { useLeaveWarning } from '../parts/use-leave-warning.ts';
import { refresh, useApi } from '../service.ts';
import { Details } from './details.tsx';
import { KeepKeycard, type Way } from './keep-keycard.tsx';
import { ProveKeys } from './prove-keys.tsx';
import { ProveWords } from './prove-words.tsx';

const step = (current: number) => ({ names: ['Details', 'Keycard', 'Check'], current });

/** With `?replaces=` it is a step of that wallet's move, and returns there. */
export default function NewWalletScreen() {
  const [search] = useSearchParams();
  const [wallet, setWallet] = useState<NewWallet>();
  return (
    <Loaded query={useApi(listWallets, {})}>
      {({ items }) => {
        const old = items.find(({ id }) => id === search.get('replaces'));
        if (wallet) {
          const move = new URLSearchParams({ why: search.get('why') ?? '', to: wallet.id });
          return (
            <Backup
              wallet={wallet}
              next={old ? `/wallets/${old.id}/move?${move}` : `/wallets/${wallet.id}`}
            />
          );
        }
        return (
          <Page
            width="medium"
            steps={step(0)}
            title="Create a wallet"
            lead={
              old
                ? `It replaces “${old.name}”, and starts with that wallet’s limits, approver and allow-list.`
                : 'You hold two keys, and the service adds the third.'
            }
          >
            <Details inherited={old?.policy} onBegun={setWallet} />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Backup({ wallet, next }: { wallet: NewWallet; next: string }) {
  const navigate = useNavigate();
  const [way, setWay] = useState<Way>('print');
  const [proving, setProving] = useState(false);
  useLeaveWarning('This wallet is not finished, and you would start again with new keys.');
  const hasWords = wallet.backupWords.length > 0;

  async function complete(answers?: string[]) {
    await wallet.complete(answers);
    await refresh();
    await navigate(next, { replace: true });
  }

  if (!proving) {
    return (
      <Page
        width="medium"
        steps={step(1)}
        title="Keep your keycard"
        lead={`It gets your money back if you lose your password or this service disappears.${hasWords ? ' The backup words are shown only now.' : ''}`}
      >
        <KeepKeycard wallet={wallet} way={way} onWay={setWay} onKept={() => setProving(true)} />
      </Page>
    );
  }

  const hasOutside = wallet.outside.length > 0;
  const back = <Button onClick={() => setProving(false)}>Back to the keycard</Button>;
  const leads = [
    hasOutside &&
      'A key that you hold elsewhere signs a test, so that you know that it works before any money depends on it.',
    hasWords &&
      'Read the backup words from your paper. This is the only time that this site will ask for any of them.',
  ];
  return (
    <Page
      width="medium"
      steps={step(2)}
      title={hasOutside ? 'Check your keys' : 'Check your backup words'}
      lead={leads.filter(Boolean).join(' ')}
    >
      {hasOutside && <ProveKeys wallet={wallet} />}
      {hasWords ? (
        <ProveWords wallet={wallet} onAnswers={complete} back={back} />
      ) : (
        <Form submit="Finish wallet" onSubmit={() => complete()} secondary={back} />
      )}
    </Page>
  );
}
