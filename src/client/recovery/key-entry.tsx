import { useState, type Dispatch, type SetStateAction } from 'react';
import { TercetError } from '../../core/errors.ts';
import { KEY_ROLES, type KeyRole } from '../../core/names.ts';
import type { Secret } from '../../core/recovery/secret.ts';
import { rolesOf, unlock, type Keys } from '../../core/recovery/unlock.ts';
import type { Wallet } from '../../core/recovery/wallet.ts';
import { PasswordField } from '../ui/field.tsx';
import { Form } from '../ui/form.tsx';
import type { ReportProgress } from '../ui/progress.tsx';
import { Badge } from '../ui/states.tsx';
import { OnlineWarning, SecretForm } from './secret-form.tsx';

export type KeyState = [Keys, Dispatch<SetStateAction<Keys>>];

export const useKeys = (): KeyState => useState<Keys>({});

export const KEY_NAMES: Record<KeyRole, string> = {
  user: 'User key',
  backup: 'Backup key',
  service: 'Service key',
};

interface Props {
  wallet: Wallet;
  state: KeyState;
  /** Keys that have signed already, and so are not needed. */
  signed?: KeyRole[];
}

/** Asks for keys until there are two, and says which of the three each is. */
export function KeyEntry({ wallet, state: [keys, setKeys], signed = [] }: Props) {
  const [password, setPassword] = useState('');
  const counted = new Set([...signed, ...rolesOf(keys)]);
  const own = !counted.has('user') && wallet.encryptedUserKey;

  async function add(given: Secret, passwords: string[], report: ReportProgress) {
    const { role, secret } = await unlock(wallet.descriptor, given, passwords, report);
    if (counted.has(role)) {
      throw new TercetError('missing_key', `That is the ${role} key again. Give a different key.`);
    }
    setKeys((earlier) => ({ ...earlier, [role]: secret }));
    setPassword('');
  }

  return (
    <>
      {counted.size < 2 && (
        <>
          <OnlineWarning />
          {own && (
            <>
              <Form
                submit="Unlock the user key"
                working="Unlocking the key…"
                onSubmit={(report) => add({ kind: 'encrypted', text: own }, [password], report)}
              >
                <PasswordField
                  autoComplete="off"
                  value={password}
                  onChange={setPassword}
                  hint="The encrypted user key came with the wallet. Without the password, give other keys below."
                />
              </Form>
              <hr />
            </>
          )}
          <SecretForm
            submit="Add key"
            hint="One at a time: the 24 backup words, an encrypted key that starts with 6P, an xprv or a WIF."
            onSecret={add}
          />
        </>
      )}
      <ul className="list well" aria-label="Keys" aria-live="polite">
        {KEY_ROLES.filter((role) => role !== 'service' || counted.has(role)).map((role) => (
          <li key={role}>
            {KEY_NAMES[role]}{' '}
            <Badge tone={counted.has(role) ? 'good' : undefined}>
              {signed.includes(role) ? 'Has signed' : keys[role] ? 'Accepted' : 'Not given'}
            </Badge>
          </li>
        ))}
      </ul>
    </>
  );
}
