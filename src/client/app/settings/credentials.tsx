// A change of password or of email. Either one re-encrypts and reseals every wallet.
import { useState } from 'react';
import { Link } from 'react-router';
import { TercetError } from '../../../core/errors.ts';
import type { SecondFactor } from '../../../sdk/api.ts';
import type { ChangedCredentials } from '../../../sdk/credentials.ts';
import { Button } from '../../ui/button.tsx';
import { Form } from '../../ui/form.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Card, Page } from '../../ui/page.tsx';
import type { ReportProgress } from '../../ui/progress.tsx';
import { useAccountWait } from '../parts/action-facts.tsx';
import { EmailField } from '../parts/email-field.tsx';
import { NewPasswordForm } from '../parts/new-password.tsx';
import { PasswordPrompt } from '../parts/password-prompt.tsx';
import { SecondFactorPrompt } from '../parts/second-factor.tsx';
import { usePendingActions } from '../parts/use-pending-actions.ts';
import { refresh, tercet, useAccount } from '../service.ts';
import { NewSheets } from './new-sheets.tsx';

type What = 'password' | 'email';
type Wish = { newPassword?: string; newEmail?: string };

export default function ChangeCredentials({ what }: { what: What }) {
  const { email } = useAccount();
  const wait = useAccountWait();
  const anotherWaits = usePendingActions().some(({ kind }) =>
    ['credentials', 'password_reset'].includes(kind),
  );
  const [password, setPassword] = useState<string>();
  const [wish, setWish] = useState<Wish>();
  const [changed, setChanged] = useState<ChangedCredentials>();

  async function checkPassword(typed: string, report: ReportProgress) {
    await tercet.unlock(typed, report);
    setPassword(typed);
  }

  function choosePassword(newPassword: string) {
    if (newPassword === password) throw new TercetError('same_password', 'That is your present password.');
    setWish({ newPassword });
  }

  async function change(factor: SecondFactor, onProgress: ReportProgress) {
    setChanged(await tercet.changeCredentials({ ...wish, password: password!, factor, onProgress }));
    setPassword(undefined);
    setWish(undefined);
    void refresh();
  }

  function form() {
    if (password === undefined) {
      return (
        <PasswordPrompt submit="Continue" working="Checking your password…" onPassword={checkPassword} />
      );
    }
    if (wish) {
      return (
        <SecondFactorPrompt
          email={email}
          submit={`Change the ${what}`}
          working="Checking and resealing your wallets…"
          onProof={change}
          secondary={<Button onClick={() => setWish(undefined)}>Back</Button>}
        />
      );
    }
    if (what === 'email') return <NewEmail onEmail={(newEmail) => setWish({ newEmail })} />;
    return <NewPasswordForm email={email} submit="Use this password" onPassword={choosePassword} />;
  }

  if (changed) return <Changed what={what} {...changed} />;
  const names = ['Present password', `New ${what}`, 'Second factor'];
  const current = password === undefined ? 0 : wish ? 2 : 1;
  return (
    <Page
      width="medium"
      steps={{ names, current }}
      title={`Change your ${what}`}
      lead={`This browser checks every wallet and seals it anew. All of it takes effect together, ${wait}.`}
    >
      {anotherWaits ? (
        <Notice>A change of password or email is waiting already. Let it finish, or cancel it above.</Notice>
      ) : (
        <Card title={names[current]}>{form()}</Card>
      )}
    </Page>
  );
}

function NewEmail({ onEmail }: { onEmail: (email: string) => void }) {
  const account = useAccount();
  const [email, setEmail] = useState('');
  return (
    <Form submit="Use this email" onSubmit={() => onEmail(email)}>
      <EmailField
        value={email}
        onChange={setEmail}
        problem={email.trim().toLowerCase() === account.email ? 'That is your present address.' : undefined}
        hint="It gets a link, and the change needs its approval."
      />
    </Form>
  );
}

function Changed({ what, keycards }: ChangedCredentials & { what: What }) {
  const approve = what === 'email' ? 'Approve it by the link that we mailed to the new address. ' : '';
  return (
    <Page
      width="medium"
      title={`Your new ${what} is waiting`}
      lead={`${approve}Use the old ${what} until the wait is over: then every session ends, and you log in with the new one. Meanwhile you cannot create a wallet or add to the address book.`}
    >
      {what === 'password' && keycards.length > 0 && <NewSheets keycards={keycards} />}
      <div className="row">
        <Link className="button" to="/settings">
          Back to Settings
        </Link>
      </div>
    </Page>
  );
}
