import { useState } from 'react';
import { Link } from 'react-router';
import type { SecondFactor } from '../../../sdk/api.ts';
import { Button } from '../../ui/button.tsx';
import { PasswordField } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { hasCode } from '../../ui/notice.tsx';
import { Page } from '../../ui/page.tsx';
import type { ReportProgress } from '../../ui/progress.tsx';
import { EmailField } from '../parts/email-field.tsx';
import { SecondFactorPrompt } from '../parts/second-factor.tsx';
import { Welcome } from '../parts/welcome.tsx';
import { DemoPassword } from '../practice/fill-ins.tsx';
import { enter, tercet } from '../service.ts';

export function LogIn() {
  const [email, setEmail] = useState('');
  const [password, setPassword] = useState('');
  const [needsFactor, setNeedsFactor] = useState(false);

  const logIn = (factor: SecondFactor, onProgress: ReportProgress) =>
    enter(() => tercet.logIn({ email, password, ...factor, onProgress }));

  async function tryPassword(report: ReportProgress) {
    try {
      await logIn({}, report);
    } catch (error) {
      if (!hasCode(error, 'second_factor_required')) throw error;
      setNeedsFactor(true);
    }
  }

  return (
    <Welcome>
      {needsFactor ? (
        <Page title="Enter your code" lead={`Logging in as ${email}.`}>
          <SecondFactorPrompt
            email={email}
            submit="Log in"
            working="Logging in…"
            onProof={logIn}
            secondary={<Button onClick={() => setNeedsFactor(false)}>Back</Button>}
          />
        </Page>
      ) : (
        <Page title="Log in">
          <Form submit="Continue" working="Checking your password…" onSubmit={tryPassword}>
            <EmailField value={email} onChange={setEmail} />
            <PasswordField value={password} onChange={setPassword} />
            <DemoPassword email={email} onFill={setPassword} />
          </Form>
          <p className="small muted">
            New here? <Link to="/signup">Create an account</Link>
          </p>
        </Page>
      )}
    </Welcome>
  );
}
