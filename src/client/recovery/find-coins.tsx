import { useMemo, useState } from 'react';
import { derive, type Descriptor } from '../../core/descriptor.ts';
import { TercetError } from '../../core/errors.ts';
import { GAP } from '../../core/limits.ts';
import { CHANGE, RECEIVE } from '../../core/names.ts';
import { readTransactions, scanTransactions } from '../../core/recovery/raw-transactions.ts';
import { MAX_SCAN_BYTES, readScanFile } from '../../core/recovery/scan-file.ts';
import { parseGap, rangeSearched, type Scan } from '../../core/recovery/search.ts';
import { Button } from '../ui/button.tsx';
import { Field } from '../ui/field.tsx';
import { FileField } from '../ui/file-field.tsx';
import { Form } from '../ui/form.tsx';
import { Card } from '../ui/page.tsx';
import type { ReportProgress } from '../ui/progress.tsx';
import { repaint } from './repaint.ts';
import { TextBox } from '../ui/text-box.tsx';

const ADDRESSES_AT_ONCE = 20;

export function FindCoins({
  descriptor,
  onFound,
}: {
  descriptor: Descriptor;
  onFound: (scan: Scan) => void;
}) {
  const [text, setText] = useState('');
  const [gap, setGap] = useState(`${GAP}`);

  function take(scan: Scan) {
    if (scan.coins.length === 0)
      throw new TercetError('insufficient_funds', `No unspent coin is here. ${rangeSearched(scan)}`);
    onFound(scan);
  }

  async function search(report: ReportProgress) {
    const scan = await scanTransactions(
      descriptor,
      readTransactions(text),
      parseGap(gap),
      (branch, done, total) => {
        report((branch + done / total) / 2);
        return repaint();
      },
    );
    take(scan);
  }

  return (
    <Card
      title="1. Find the coins"
      lead="This page cannot look at the Bitcoin network, so bring it what an online computer has found. Neither way needs a key."
    >
      <FileField
        label="Scan file"
        hint={
          <>
            The surest way. It is made by <code>tercet recover scan --wallet FILE --out scan.json</code>
          </>
        }
        maxBytes={MAX_SCAN_BYTES}
        onFile={(bytes) => take(readScanFile(bytes, descriptor))}
      />
      <hr />
      <Form submit="Find the coins" working="Looking through the wallet’s addresses…" onSubmit={search}>
        <TextBox
          label="Raw transactions"
          value={text}
          onChange={setText}
          hint="Or look the wallet’s addresses up in a block explorer. For each that has been used, paste the “hex” of every transaction listed, in and out, one after another."
        />
        <details>
          <summary>Show the wallet’s addresses</summary>
          <Addresses descriptor={descriptor} />
        </details>
        <details>
          <summary>Search further</summary>
          <Field
            label="Gap"
            required={false}
            inputMode="numeric"
            value={gap}
            onChange={setGap}
            hint="The search ends after this many addresses in a row that no pasted transaction pays."
          />
        </details>
      </Form>
    </Card>
  );
}

function Addresses({ descriptor }: { descriptor: Descriptor }) {
  const [start, setStart] = useState(0);
  const lists = useMemo(
    () =>
      ([RECEIVE, CHANGE] as const).map((branch) =>
        Array.from({ length: ADDRESSES_AT_ONCE }, (_, at) => derive(descriptor, branch, start + at).address),
      ),
    [descriptor, start],
  );
  return (
    <div className="stack tight">
      {lists.map((addresses, branch) => (
        <div className="stack tight" key={branch}>
          <h3>{branch === RECEIVE ? 'Receiving' : 'Change'}</h3>
          <ol className="addresses small" start={start}>
            {addresses.map((address) => (
              <li key={address}>
                <code>{address}</code>
              </li>
            ))}
          </ol>
        </div>
      ))}
      <div className="row">
        <Button small disabled={start === 0} onClick={() => setStart(start - ADDRESSES_AT_ONCE)}>
          Earlier
        </Button>
        <Button small onClick={() => setStart(start + ADDRESSES_AT_ONCE)}>
          Later
        </Button>
      </div>
    </div>
  );
}
