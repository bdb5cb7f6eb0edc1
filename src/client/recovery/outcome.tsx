import type { ReactNode } from 'react';
import { savePsbt } from '../ui/save-psbt.ts';
import { transactionsText, type Signed } from '../../core/recovery/signing.ts';
import { Button } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Card, StepHeading } from '../ui/page.tsx';
import { saveFile } from '../ui/save-file.ts';
import { TextBox } from '../ui/text-box.tsx';

const numbered = (at: number, all: unknown[], separator = ' ') =>
  all.length > 1 ? `${separator}${at + 1}` : '';

export function Outcome({ signed, back }: { signed: Signed; back: ReactNode }) {
  return (
    <Card>
      {signed.psbts.length > 0 ? <HalfSigned psbts={signed.psbts} /> : <Finished signed={signed} />}
      <hr />
      <div className="row actions">{back}</div>
    </Card>
  );
}

function HalfSigned({ psbts }: { psbts: string[] }) {
  const save = (at: number) => savePsbt(`tercet-signed${numbered(at, psbts, '-')}.psbt`, psbts[at]!);
  return (
    <>
      <StepHeading>Signed by one key</StepHeading>
      <p>
        Nothing has been sent. Upload the file where the service asks for it, or give it to the holder of
        another key, who chooses “Sign a PSBT” on this page. It holds no secret.
      </p>
      {psbts.map((psbt, at) => (
        <div className="row actions" key={at}>
          <Button kind="primary" icon="download" onClick={() => save(at)}>
            Save signed PSBT{numbered(at, psbts)}
          </Button>
          <CopyButton text={psbt}>Copy as text</CopyButton>
        </div>
      ))}
    </>
  );
}

function Finished({ signed }: { signed: Signed }) {
  const save = () => saveFile('tercet-signed.txt', transactionsText(signed), 'text/plain');
  return (
    <>
      <StepHeading>Signed, and not yet sent</StepHeading>
      <ol className="how-to">
        <li>Save the signed transaction. It holds no secret, and can pay only what you have just checked.</li>
        <li>Close this page, and take the file to a computer that is online.</li>
        <li>
          Paste each line of it into a block explorer’s “Broadcast” page, such as{' '}
          <code>mempool.space/tx/push</code>. Or run <code>tercet recover broadcast tercet-signed.txt</code>
        </li>
      </ol>
      <div className="row actions">
        <Button kind="primary" icon="download" onClick={save}>
          Save signed transaction
        </Button>
      </div>
      {signed.transactions.map(({ txid, hex }, at, all) => (
        <TextBox
          key={txid}
          label={`Signed transaction${numbered(at, all)}`}
          value={hex}
          hint={
            <>
              Its ID is <code>{txid}</code>
            </>
          }
        />
      ))}
    </>
  );
}
