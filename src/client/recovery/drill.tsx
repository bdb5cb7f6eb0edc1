import { rolesOf } from '../../core/recovery/unlock.ts';
import type { Wallet } from '../../core/recovery/wallet.ts';
import { Notice } from '../ui/notice.tsx';
import { Card } from '../ui/page.tsx';
import { KeyEntry, useKeys } from './key-entry.tsx';

export function Drill({ wallet }: { wallet: Wallet }) {
  const state = useKeys();
  return (
    <Card
      title="The drill"
      lead="Each key is checked against the wallet, and nothing is signed. Keys kept in different places can be tried on different days."
    >
      <KeyEntry wallet={wallet} state={state} />
      {rolesOf(state[0]).length >= 2 && (
        <Notice title="Your keycard works">
          <p>
            These two keys can spend without the service. Close this page, and put the sheets back, apart.
          </p>
        </Notice>
      )}
    </Card>
  );
}
