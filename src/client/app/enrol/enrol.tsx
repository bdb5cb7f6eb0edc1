import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Navigate, useNavigate } from 'react-router';
import { confirmTotp, startTotp, type Account } from '../../../core/api/accounts.ts';
import type { SecondFactor } from '../../../sdk/api.ts';
import { Card, Page } from '../../ui/page.tsx';
import { ACCOUNT_STEPS } from '../parts/account-steps.ts';
import { Loaded } from '../parts/loaded.tsx';
import { SecondFactorPrompt } from '../parts/second-factor.tsx';
import { refresh, tercet, useSession } from '../service.ts';
import { RecoveryCodes } from './recovery-codes.tsx';
import { ScanAuthenticator } from './scan-authenticator.tsx';

export default function Enrol() {
  const account = useSession().data;
  const navigate = useNavigate();
  const [codes, setCodes] = useState<string[]>();

  async function finish() {
    await refresh();
    await navigate('/', { replace: true });
  }

  // After a lost authenticator the unused recovery codes stay valid, so there may be none to show.
  const enrolled = (fresh: string[]) => (fresh.length > 0 ? setCodes(fresh) : finish());

  if (!account) return <Navigate to="/login" replace />;
  if (!codes) {
    return account.enrolled ? (
      <Navigate to="/" replace />
    ) : (
      <Authenticator account={account} onDone={enrolled} />
    );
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

function Authenticator({ account, onDone }: { account: Account; onDone: (codes: string[]) => unknown }) {
  const { email, recoveryCodesLeft } = account;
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
      steps={recoveryCodesLeft > 0 ? undefined : { names: ACCOUNT_STEPS, current: 1 }}
      title="Set up your authenticator"
      lead="Every login and payment needs a code from your phone, so a stolen password alone cannot spend."
    >
      <Loaded query={enrolment}>
        {({ uri }) => (
          <Card>
            <ScanAuthenticator uri={uri} />
            <SecondFactorPrompt patient enrolling email={email} submit="Confirm code" onProof={confirm} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
