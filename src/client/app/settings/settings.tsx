import { Page } from '../../ui/page.tsx';
import { AccountSection } from './account.tsx';
import { KeycardsSection } from './keycards.tsx';
import { SessionsSection } from './sessions.tsx';

export default function Settings() {
  return (
    <Page width="medium" title="Settings">
      <AccountSection />
      <SessionsSection />
      <KeycardsSection />
    </Page>
  );
}
