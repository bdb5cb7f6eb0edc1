import { useState } from 'react';
import { RECEIVE } from '../../../../core/names.ts';
import type { WalletFile } from '../../../../core/wallet-file.ts';
import type { SecondFactor } from '../../../../sdk/api.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { Button } from '../../../ui/button.tsx';
import { Printout } from '../../../ui/keycard/printout.tsx';
import { saveWalletFile } from '../../../ui/keycard/save-wallet-file.ts';
import { UserKeySheet } from '../../../ui/keycard/sheets.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Card } from '../../../ui/page.tsx';
import { keycardOf } from '../../parts/keycard-of.ts';
import { PasswordPrompt } from '../../parts/password-prompt.tsx';
import { SecondFactorPrompt } from '../../parts/second-factor.tsx';
import { useAccount } from '../../service.ts';

export function Reissue({ wallet }: { wallet: Wallet }) {
  return (
    <Card
      title="A new copy of sheet 1"
      lead="Print your user key’s sheet again, or save it as the wallet file. Sheet 2 cannot be printed again: only your paper has those words."
    >
      <Steps wallet={wallet} />
    </Card>
  );
}

function Steps({ wallet }: { wallet: Wallet }) {
  const { email } = useAccount();
  const [begun, setBegun] = useState(false);
  const [encryptedUserKey, setEncryptedUserKey] = useState<string>();
  const [file, setFile] = useState<WalletFile>();

  async function fetchKey(factor: SecondFactor) {
    const key = await wallet.fetchUserKey(factor);
    if (key) setEncryptedUserKey(key);
    else setFile((await wallet.exportFile()).file);
  }

  if (file) return <Copies file={file} firstAddress={wallet.addressAt(RECEIVE, 0)} />;
  if (encryptedUserKey) {
    return (
      <PasswordPrompt
        submit="Check the key"
        working="Checking that the key opens…"
        hint="The key is opened once in this browser, to be sure that the copy will work."
        onPassword={async (password, onProgress) =>
          setFile((await wallet.exportFile({ encryptedUserKey, password, onProgress })).file)
        }
      />
    );
  }
  if (begun) return <SecondFactorPrompt email={email} submit="Confirm code" onProof={fetchKey} />;
  return (
    <div className="row actions">
      <Button onClick={() => setBegun(true)}>Get a new copy</Button>
    </div>
  );
}

function Copies({ file, firstAddress }: { file: WalletFile; firstAddress: string }) {
  return (
    <>
      <Notice>Your copy is ready. Keep it apart from the backup words.</Notice>
      <div className="row actions">
        <Button autoFocus icon="print" onClick={() => print()}>
          Print sheet 1
        </Button>
        <Button icon="download" onClick={() => saveWalletFile(file)}>
          Save wallet file
        </Button>
      </div>
      <Printout>
        <UserKeySheet card={keycardOf(file, firstAddress)} />
      </Printout>
    </>
  );
}
