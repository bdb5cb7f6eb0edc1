import { SCRIPT_TYPES } from '../../../../core/script-types.ts';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { KeyRoles } from '../../../ui/keycard/key-roles.tsx';
import { Card } from '../../../ui/page.tsx';
import { Opened } from '../opened.tsx';
import { Reissue } from './reissue.tsx';

export default function KeycardTab() {
  return (
    <Opened>
      {(wallet) => (
        <div className="with-aside">
          <div className="stack">
            <Reissue wallet={wallet} />
            <Card
              title="Wallet descriptor"
              lead="Your three public keys, as printed on both sheets. It cannot spend, but whoever has it can see all your payments."
            >
              <p className="well small">
                <code translate="no">{wallet.descriptor.text}</code>
              </p>
              <div className="row spread">
                <CopyButton small text={wallet.descriptor.text}>
                  Copy descriptor
                </CopyButton>
                <p className="small muted">
                  Address type: {SCRIPT_TYPES[wallet.descriptor.scriptType].label}
                </p>
              </div>
            </Card>
          </div>
          <div className="aside stack">
            <h2>Any two of these can spend</h2>
            <KeyRoles />
          </div>
        </div>
      )}
    </Opened>
  );
}
