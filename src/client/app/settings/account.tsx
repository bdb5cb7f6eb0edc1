import { Fact } from '../../ui/facts.tsx';
import { Card } from '../../ui/page.tsx';
import { useAccount } from '../service.ts';

export function AccountSection() {
  const { email, recoveryCodesLeft } = useAccount();
  return (
    <Card title="Account">
      <dl className="facts">
        <Fact label="Email">{email}</Fact>
        <Fact label="Second factor">Authenticator app</Fact>
        <Fact label="Recovery codes left">{recoveryCodesLeft}</Fact>
      </dl>
    </Card>
  );
}
