import { useState } from 'react';
import { useLocation } from 'react-router';
import type { Policy } from '../../../core/api/policy.ts';
import { SCRIPT_TYPE_NAMES, type ScriptTypeName } from '../../../core/names.ts';
import { SCRIPT_TYPES } from '../../../core/script-types.ts';
import type { NewWallet, OwnRole } from '../../../sdk/new-wallet.ts';
import { Choices } from '../../ui/choices.tsx';
import { Field } from '../../ui/field.tsx';
import { Card } from '../../ui/page.tsx';
import type { ReportProgress } from '../../ui/progress.tsx';
import { PasswordPrompt } from '../parts/password-prompt.tsx';
import { tercet, useAccount } from '../service.ts';
import { KeySource } from './key-source.tsx';
import { policyOf, ProtectionFields, protectionLike } from './protection.tsx';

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

interface Props {
  /** The rules of the wallet that this one replaces. */
  inherited?: Policy;
  onBegun: (wallet: NewWallet) => void;
}

export function Details({ inherited, onBegun }: Props) {
  const { email } = useAccount();
  const earlier = useLocation().state as { name?: string } | null;
  const [name, setName] = useState(earlier?.name ?? '');
  const [protection, setProtection] = useState(() => protectionLike(inherited, email));
  const [outsideKeys, setOutsideKeys] = useState<Partial<Record<OwnRole, string>>>({});
  const [scriptType, setScriptType] = useState<ScriptTypeName>('p2sh');

  async function begin(password: string, onProgress: ReportProgress) {
    const policy = { ...inherited, ...policyOf(protection) };
    onBegun(await tercet.beginWallet({ name, scriptType, policy, outsideKeys, password, onProgress }));
  }

  return (
    <Card>
      <PasswordPrompt
        submit="Create keys"
        working="Making your keys and locking them…"
        hint={
          outsideKeys.user === undefined
            ? 'Your account’s password. It locks the new user key before that is stored.'
            : 'Your account’s password. It seals the wallet’s public keys, so that the service cannot swap them.'
        }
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
        <ProtectionFields value={protection} onChange={setProtection} />
        <Choices
          legend="Address type"
          options={SCRIPT_TYPE_OPTIONS}
          value={scriptType}
          onChange={setScriptType}
        />
        {/* A field inside a closed part could not show why the form is not sent. */}
        <details onInvalidCapture={(event) => (event.currentTarget.open = true)}>
          <summary>Use a hardware wallet, or a key that you already have</summary>
          <div className="stack">
            <p className="small muted">
              With one key held elsewhere, two keys never meet in a browser. Have it at hand: it signs a test
              before the wallet is finished.
            </p>
            {(['user', 'backup'] as const).map((role) => (
              <KeySource
                key={role}
                role={role}
                scriptType={scriptType}
                value={outsideKeys[role]}
                onChange={(key) => setOutsideKeys((keys) => ({ ...keys, [role]: key }))}
              />
            ))}
          </div>
        </details>
      </PasswordPrompt>
    </Card>
  );
}
