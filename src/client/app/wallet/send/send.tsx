import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Route, Routes, useSearchParams } from 'react-router';
import type { Payment } from '../../../../sdk/payment.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { useUnit } from '../../../ui/unit.ts';
import { Loaded } from '../../parts/loaded.tsx';
import { NotFound } from '../../shell/not-found.tsx';
import { Opened } from '../opened.tsx';
import { Compose } from './compose.tsx';
import { Confirm, signsOutside } from './confirm.tsx';
import { Cpfp } from './cpfp.tsx';
import { Merge } from './merge.tsx';
import { blankOrder } from './order.ts';
import { Replace } from './replace.tsx';
import { UploadSigned } from './upload-signed.tsx';

export default function Send() {
  const [search, setSearch] = useSearchParams();
  const draftId = search.get('draft');
  const first = (wallet: Wallet) =>
    draftId ? (
      <Resumed wallet={wallet} id={draftId} onCancelled={() => setSearch({}, { replace: true })} />
    ) : (
      <Fresh wallet={wallet} />
    );
  return (
    <Opened>
      {(wallet) => (
        <Routes>
          <Route index element={first(wallet)} />
          <Route path="speed-up/:id" element={<Replace wallet={wallet} pays />} />
          <Route path="take-back/:id" element={<Replace wallet={wallet} pays={false} />} />
          <Route path="cpfp/:txid" element={<Cpfp wallet={wallet} />} />
          <Route path="merge" element={<Merge wallet={wallet} />} />
          <Route path="signed" element={<UploadSigned wallet={wallet} />} />
          <Route path="*" element={<NotFound />} />
        </Routes>
      )}
    </Opened>
  );
}

function Fresh({ wallet }: { wallet: Wallet }) {
  const [order, setOrder] = useState(blankOrder(useUnit()));
  const [payment, setPayment] = useState<Payment>();
  if (!payment) return <Compose wallet={wallet} order={order} onChange={setOrder} onDrafted={setPayment} />;
  return (
    <Confirm payment={payment} outside={signsOutside(wallet)} onCancelled={() => setPayment(undefined)} />
  );
}

function Resumed({ wallet, id, onCancelled }: { wallet: Wallet; id: string; onCancelled: () => void }) {
  const query = useQuery({
    queryKey: ['payment', id],
    queryFn: () => wallet.openPayment(id),
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(payment) => (
        <Confirm
          key={id}
          resumed
          payment={payment}
          outside={signsOutside(wallet)}
          onCancelled={onCancelled}
        />
      )}
    </Loaded>
  );
}
