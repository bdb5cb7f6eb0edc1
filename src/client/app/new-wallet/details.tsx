import { useState } from 'react';
import { useLocation } from 'react-router';
import { DEFAULT_DAILY_LIMIT } from '../../../core/api/policy.ts';
import { SCRIPT_TYPE_NAMES, type ScriptTypeName } from '../../../core/names.ts';
import { SCRIPT_TYPES } from '../../../core/script-types.ts';
import type { NewWallet } from '../../../sdk/new-wallet.ts';
import { AmountField, amountText, readAmount } from '../../ui/amount.tsx';
import { Choices } from '../../ui/choices.tsx';
import { Field } from '../../ui/field.tsx';
import { Card } from '../../ui/page.tsx';
import type { ReportProgress } from '../../ui/progress.tsx';
import { PasswordPrompt } from '../parts/password-prompt.tsx';
import { tercet } from '../service.ts';

const HINTS: Record<ScriptTypeName, string> = {
  p2sh: 'The classic form. Every wallet and exchange can pay it.',
  'p2sh-p2wsh': 'Cheaper to spend from, and every wallet can pay it too.',
  p2wsh: 'The cheapest. A few old services cannot pay its addresses.',
};

const SCRIPT_TYPE_OPTIONS = SCRIPT_TYPE_NAMES.map((value) => {
  const saving = Math.round(100 * (1 - SCRIPT_TYPES[value].inputWeight / SCRIPT_TYPES.p2sh.inputWeight));
  const aside = saving ? `${saving}% less fee per coin` : 'Default';
  return { value, label: SCRIPT_TYPES[value].label, hint: HINTS[value], aside };
});

export function Details({ onBegun }: { onBegun: (wallet: NewWallet) => void }) {
  const earlier = useLocation().state as { name?: string } | null;
  const [name, setName] = useState(earlier?.name ?? '');
  const [limit, setLimit] = useState(amountText(DEFAULT_DAILY_LIMIT));
  const [scriptType, setScriptType] = useState<ScriptTypeName>('p2sh');

  async function begin(password: string, onProgress: ReportProgress) {
    const policy = { dailyLimit: readAmount(limit) };
    onBegun(await tercet.beginWallet({ name, scriptType, policy, password, onProgress }));
  }

  return (
    <Card>
      <PasswordPrompt
        submit="Create keys"
        working="Making your keys and locking them…"
        hint="Your account’s password. It locks the new user key before that is stored."
        onPassword={begin}
      >
        <Field
          label="Wallet name"
          placeholder="Such as Savings"
          autoCapitalize="sentences"
          maxLength={60}
          value={name}
          onChange={setName}
          problem={name && !name.trim() ? 'Give the wallet a name.' : undefined}
        />
        <AmountField
          label="Daily limit"
          value={limit}
          onChange={setLimit}
          hint="The most that the service will co-sign in any 24 hours, fees included. It caps what a thief at your computer could take."
        />
        <Choices
          legend="Address type"
          options={SCRIPT_TYPE_OPTIONS}
          value={scriptType}
          onChange={setScriptType}
        />
      </PasswordPrompt>
    </Card>
  );
}
