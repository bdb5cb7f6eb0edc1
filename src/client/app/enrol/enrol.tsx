import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Navigate, useNavigate } from 'react-router';
import { confirmTotp, startTotp } from '../../../core/api/accounts.ts';
import type { SecondFactor } from '../../../sdk/api.ts';
import { Grouped } from '../../ui/grouped.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { QrCode } from '../../ui/qr-code.tsx';
import { ACCOUNT_STEPS } from '../parts/account-steps.ts';
import { Loaded } from '../parts/loaded.tsx';
import { SecondFactorPrompt } from '../parts/second-factor.tsx';
import { refresh, tercet, useSession } from '../service.ts';
import { RecoveryCodes } from './recovery-codes.tsx';

export default function Enrol() {
  const account = useSession().data;
  const navigate = useNavigate();
  const [codes, setCodes] = useState<string[]>();
  if (!account) return <Navigate to="/login" replace />;
  if (!codes) {
    return account.enrolled ? (
      <Navigate to="/" replace />
    ) : (
      <Authenticator email={account.email} onDone={setCodes} />
    );
  }

  async function finish() {
    await refresh();
    await navigate('/', { replace: true });
  }

  return (
    <Page
      width="medium"
      steps={{ names: ACCOUNT_STEPS, current: 2 }}
      title="Save your recovery codes"
      lead="If you lose your phone, one of these and your password let you set up a new authenticator. Each works once, and they are shown only now."
    >
      <RecoveryCodes codes={codes} email={account.email} onSaved={finish} />
    </Page>
  );
}

function Authenticator({ email, onDone }: { email: string; onDone: (codes: string[]) => void }) {
  // Asking again could change the secret after it has been scanned.
  const enrolment = useQuery({
    queryKey: ['enrolment', email],
    queryFn: () => tercet.call(startTotp),
    staleTime: 'static',
    gcTime: 0,
  });
  const confirm = async ({ otp = '' }: SecondFactor) =>
    onDone((await tercet.call(confirmTotp, { body: { otp } })).recoveryCodes);

  return (
    <Page
      width="medium"
      steps={{ names: ACCOUNT_STEPS, current: 1 }}
      title="Set up your authenticator"
      lead="Every login and payment needs a code from your phone, so a stolen password alone cannot spend."
    >
      <Loaded query={enrolment}>
        {({ uri }) => (
          <Card>
            <div className="beside-qr">
              <QrCode text={uri} label="QR code for your authenticator app" />
              <div className="stack tight">
                <h2>Scan this with an authenticator app</h2>
                <p className="muted">
                  Any will do, such as Aegis or Google Authenticator. If you cannot scan,{' '}
                  <a href={uri}>open it on this device</a> or type this setup key:
                </p>
                <p className="well">
                  <Grouped text={new URL(uri).searchParams.get('secret') ?? ''} />
                </p>
              </div>
            </div>
            <SecondFactorPrompt patient email={email} submit="Confirm code" onProof={confirm} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
