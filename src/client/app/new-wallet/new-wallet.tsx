import { useState } from 'react';
import { useNavigate } from 'react-router';
import type { NewWallet } from '../../../sdk/new-wallet.ts';
import { Page } from '../../ui/page.tsx';
import { useLeaveWarning } from '../parts/use-leave-warning.ts';
import { refresh } from '../service.ts';
import { Details } from './details.tsx';
import { KeepKeycard, type Way } from './keep-keycard.tsx';
import { ProveWords } from './prove-words.tsx';

const step = (current: number) => ({ names: ['Details', 'Keycard', 'Check'], current });

export default function NewWalletScreen() {
  const [wallet, setWallet] = useState<NewWallet>();
  if (wallet) return <Backup wallet={wallet} />;
  return (
    <Page
      width="medium"
      steps={step(0)}
      title="Create a wallet"
      lead="This browser makes your two keys, and the service adds the third."
    >
      <Details onBegun={setWallet} />
    </Page>
  );
}

function Backup({ wallet }: { wallet: NewWallet }) {
  const navigate = useNavigate();
  const [way, setWay] = useState<Way>('print');
  const [proving, setProving] = useState(false);
  useLeaveWarning('This wallet is not finished, and you would start again with new keys.');

  async function complete(answers: string[]) {
    await wallet.complete(answers);
    await refresh();
    await navigate(`/wallets/${wallet.id}`, { replace: true });
  }

  return proving ? (
    <Page
      width="medium"
      steps={step(2)}
      title="Check your backup words"
      lead="Read these words from your paper. This is the only time that this site will ask for any of them."
    >
      <ProveWords positions={wallet.challenge} onAnswers={complete} onBack={() => setProving(false)} />
    </Page>
  ) : (
    <Page
      width="medium"
      steps={step(1)}
      title="Keep your keycard"
      lead="It gets your money back if you lose your password or this service disappears. The backup words are shown only now."
    >
      <KeepKeycard wallet={wallet} way={way} onWay={setWay} onKept={() => setProving(true)} />
    </Page>
  );
}
