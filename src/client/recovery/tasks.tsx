import { useState } from 'react';
import { derive, hasFixedKey } from '../../core/descriptor.ts';
import { RECEIVE } from '../../core/names.ts';
import type { Wallet } from '../../core/recovery/wallet.ts';
import { Choices } from '../ui/choices.tsx';
import { Fact } from '../ui/facts.tsx';
import { Grouped } from '../ui/grouped.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Drill } from './drill.tsx';
import { MoveMoney } from './move-money.tsx';
import { OtherWallets } from './other-wallets.tsx';
import { SignPsbt } from './sign-psbt.tsx';

const TASKS = [
  { value: 'drill', label: 'Try my keycard', hint: 'Shows that the keys work. Moves no money.', Task: Drill },
  { value: 'move', label: 'Move the money', hint: 'Signs a transfer to another wallet.', Task: MoveMoney },
  {
    value: 'psbt',
    label: 'Sign a PSBT',
    hint: 'A payment that the service or another key holder has prepared.',
    Task: SignPsbt,
  },
  {
    value: 'export',
    label: 'Use another wallet',
    hint: 'Saves this wallet for Electrum, Sparrow, Bitcoin Core and others.',
    Task: OtherWallets,
  },
];

/** Each task holds its own keys, so choosing another drops them. */
export function Tasks({ wallet }: { wallet: Wallet }) {
  const [chosen, setChosen] = useState('drill');
  const { Task } = TASKS.find(({ value }) => value === chosen)!;
  const { descriptor } = wallet;
  const fixed = hasFixedKey(descriptor);
  const lead = fixed
    ? 'This wallet has a fixed key, so its address does not prove it. Go on only if every character of this descriptor is as on the keycard.'
    : 'Go on only if this first address is the one on the keycard.';
  return (
    <Page title="The wallet is open" lead={lead}>
      <Card>
        <dl className="facts">
          <Fact label="First address">
            <Grouped text={derive(descriptor, RECEIVE, 0).address} />
          </Fact>
          {fixed && (
            <Fact label="Whole descriptor">
              <Grouped text={descriptor.text} />
            </Fact>
          )}
          <Fact label="Network">{descriptor.network}</Fact>
        </dl>
        <Choices legend="What do you want to do?" options={TASKS} value={chosen} onChange={setChosen} />
      </Card>
      <Task wallet={wallet} />
    </Page>
  );
}
