import { exportObstacle, exportWallet } from '../../core/exports/formats.ts';
import { privateKeyText } from '../../core/exports/key-text.ts';
import { rolesOf } from '../../core/recovery/unlock.ts';
import type { Wallet } from '../../core/recovery/wallet.ts';
import { Button } from '../ui/button.tsx';
import { Exports } from '../ui/keycard/exports.tsx';
import { Notice } from '../ui/notice.tsx';
import { Card } from '../ui/page.tsx';
import { saveFile } from '../ui/save-file.ts';
import { KEY_NAMES, KeyEntry, useKeys } from './key-entry.tsx';
import { TextBox } from '../ui/text-box.tsx';

export function OtherWallets({ wallet }: { wallet: Wallet }) {
  const state = useKeys();
  const [keys] = state;
  const { descriptor } = wallet;

  function saveWithKeys() {
    const { fileName, text, type } = exportWallet('electrum', { ...wallet, secrets: keys });
    saveFile(`secret-${fileName}`, text, type);
  }

  return (
    <>
      <Card title="To watch" lead="These files show the coins and addresses, and cannot spend.">
        <Exports wallet={wallet} />
      </Card>
      <Card
        title="To spend"
        lead="Give two keys, and another wallet can spend with no more help from this page."
      >
        <KeyEntry wallet={wallet} state={state} />
        {rolesOf(keys).length > 0 && (
          <>
            <Notice tone="warning" title="The keys leave this page unencrypted">
              <p>Whoever gets two of them can take the money. Move it all, then delete every copy.</p>
            </Notice>
            {!exportObstacle('electrum', descriptor) && (
              <div className="row actions">
                <Button kind="primary" icon="download" onClick={saveWithKeys}>
                  Save for Electrum, with keys
                </Button>
              </div>
            )}
            <details>
              <summary>Show the private keys</summary>
              <div className="stack">
                {rolesOf(keys).map((role) => (
                  <TextBox
                    key={role}
                    label={`${KEY_NAMES[role]}, unencrypted`}
                    value={privateKeyText(descriptor, role, keys[role]!)}
                  />
                ))}
              </div>
            </details>
          </>
        )}
      </Card>
    </>
  );
}
