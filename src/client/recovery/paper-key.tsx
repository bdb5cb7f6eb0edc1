import { useState } from 'react';
import { publicKeyOf } from '../../core/recovery/unlock.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Card, Page } from '../ui/page.tsx';
import { OnlineWarning, SecretForm } from './secret-form.tsx';
import { TextBox } from '../ui/text-box.tsx';

export function PaperKey() {
  const [publicKey, setPublicKey] = useState<string>();
  return (
    <Page
      title="A paper key’s public key"
      lead="A paper wallet prints only an address. To make its key one of a new wallet’s three, give Tercet its public key."
    >
      <Card>
        {publicKey ? (
          <>
            <TextBox label="Public key" value={publicKey} hint="It cannot spend, and may go online." />
            <div className="row actions">
              <CopyButton text={publicKey}>Copy</CopyButton>
            </div>
          </>
        ) : (
          <>
            <OnlineWarning />
            <SecretForm
              submit="Show the public key"
              hint="An encrypted key that starts with 6P, or a WIF."
              onSecret={async (...opening) => setPublicKey(await publicKeyOf(...opening))}
            />
          </>
        )}
      </Card>
    </Page>
  );
}
