import '../ui/styles/index.css';
import './recovery.css';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import type { Wallet } from '../../core/recovery/wallet.ts';
import { Button } from '../ui/button.tsx';
import { Logo } from '../ui/logo.tsx';
import { OpenWallet } from './open-wallet.tsx';
import { PaperKey } from './paper-key.tsx';
import { Tasks } from './tasks.tsx';

function RecoveryPage() {
  const [screen, setScreen] = useState<Wallet | 'paper-key'>();
  return (
    <div className="recovery stack">
      <header className="row spread">
        <Logo />
        {screen && (
          <Button kind="quiet" small onClick={() => location.reload()}>
            Forget everything
          </Button>
        )}
      </header>
      <main>
        {!screen ? (
          <OpenWallet onOpen={setScreen} onPaperKey={() => setScreen('paper-key')} />
        ) : screen === 'paper-key' ? (
          <PaperKey />
        ) : (
          <Tasks wallet={screen} />
        )}
      </main>
    </div>
  );
}

createRoot(document.getElementById('root')!).render(<RecoveryPage />);
