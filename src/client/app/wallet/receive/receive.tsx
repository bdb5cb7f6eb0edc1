import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { listHistory } from '../../../../core/api/ledger.ts';
import { paymentUri } from '../../../../core/recipients.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { AmountField, readAmount } from '../../../ui/amount.tsx';
import { Button } from '../../../ui/button.tsx';
import { CopyButton } from '../../../ui/copy-button.tsx';
import { Grouped } from '../../../ui/grouped.tsx';
import { ErrorNotice } from '../../../ui/notice.tsx';
import { Card } from '../../../ui/page.tsx';
import { parsed } from '../../../ui/parsed.ts';
import { QrCode } from '../../../ui/qr-code.tsx';
import { useAction } from '../../../ui/use-action.ts';
import { Loaded } from '../../parts/loaded.tsx';
import { LIVE, useApi } from '../../service.ts';
import { HistoryRow } from '../history-row.tsx';
import { LabelField } from '../labels/label-form.tsx';
import { Opened } from '../opened.tsx';

export default function Receive() {
  return <Opened>{(wallet) => <Addresses wallet={wallet} />}</Opened>;
}

function Addresses({ wallet }: { wallet: Wallet }) {
  // Read once for each visit, so that the address never changes while someone is comparing it.
  const current = useQuery({
    queryKey: ['address', wallet.id],
    queryFn: () => wallet.currentAddress(),
    staleTime: 'static',
    gcTime: 0,
  });
  const [issued, setIssued] = useState<{ address: string; label: string }>();
  const [label, setLabel] = useState('');
  const renew = useAction(async () => {
    const { address } = await wallet.newAddress({ label });
    setIssued({ address, label: label.trim() });
    setLabel('');
  });

  return (
    <Loaded query={current}>
      {(first) => (
        <div className="with-aside">
          <div className="stack">
            <Request address={issued?.address ?? first.address} label={issued?.label} />
            <Arrivals walletId={wallet.id} address={issued?.address ?? first.address} />
          </div>
          <div className="aside stack tight">
            <h2>One address for each payer</h2>
            <p>
              Anyone who knows an address can see what was paid to it, so you get a fresh one after each
              payment. Old ones keep working.
            </p>
            <form
              className="stack tight"
              onSubmit={(event) => {
                event.preventDefault();
                if (!renew.busy) void renew.run();
              }}
            >
              <LabelField
                label="Who is the next one for?"
                placeholder="Optional"
                value={label}
                onChange={setLabel}
              />
              <div className="row">
                <Button type="submit" small icon="plus" busy={renew.busy}>
                  New address
                </Button>
              </div>
            </form>
            <ErrorNotice error={renew.error} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Request({ address, label }: { address: string; label?: string }) {
  const [text, setText] = useState('');
  const amount = parsed(text, readAmount);
  const uri = paymentUri(address, amount.value || undefined);
  return (
    <Card>
      <div className="beside-qr">
        <QrCode text={uri} label="QR code of this address" />
        <div className="stack">
          <div className="stack tight">
            <h2>Your address</h2>
            {label && (
              <p>
                For <bdi>{label}</bdi>
              </p>
            )}
            <p className="well" aria-live="polite" aria-atomic>
              <Grouped text={address} />
            </p>
            <p className="small muted">This browser worked it out from your own keys.</p>
          </div>
          <div className="row">
            <CopyButton small text={address}>
              Copy address
            </CopyButton>
            <CopyButton small text={uri}>
              Copy payment link
            </CopyButton>
          </div>
        </div>
      </div>
      <details>
        <summary>Ask for a set amount</summary>
        <AmountField label="Amount" required={false} value={text} onChange={setText} hint={amount.problem} />
      </details>
      <p className="small muted">
        Payment link:{' '}
        <a href={uri}>
          <code>{uri}</code>
        </a>
      </p>
    </Card>
  );
}

function Arrivals({ walletId, address }: { walletId: string; address: string }) {
  const history = useApi(listHistory, { params: { id: walletId }, query: { search: address } }, LIVE);
  const arrivals = history.data?.items.filter((entry) => entry.addresses.includes(address)) ?? [];
  return (
    <div className="card" aria-live="polite">
      {arrivals.length > 0 ? (
        <ul className="list" aria-label="Payments to this address">
          {arrivals.map((entry) => (
            <li key={entry.txid}>
              <HistoryRow entry={entry} />
            </li>
          ))}
        </ul>
      ) : (
        <p className="small muted">
          Watching this address. A payment appears here as soon as the network sees it.
        </p>
      )}
    </div>
  );
}
