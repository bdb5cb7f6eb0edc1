import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Payment } from '../../../../sdk/payment.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { Loaded } from '../../parts/loaded.tsx';
import { Opened } from '../opened.tsx';
import { Compose } from './compose.tsx';
import { Confirm } from './confirm.tsx';
import { BLANK_ORDER } from './order.ts';

export default function Send() {
  const [search, setSearch] = useSearchParams();
  const draftId = search.get('draft');
  return (
    <Opened>
      {(wallet) =>
        draftId ? (
          <Resumed wallet={wallet} id={draftId} onCancelled={() => setSearch({}, { replace: true })} />
        ) : (
          <Fresh wallet={wallet} />
        )
      }
    </Opened>
  );
}

function Fresh({ wallet }: { wallet: Wallet }) {
  const [order, setOrder] = useState(BLANK_ORDER);
  const [payment, setPayment] = useState<Payment>();
  if (payment) return <Confirm payment={payment} onCancelled={() => setPayment(undefined)} />;
  return <Compose wallet={wallet} order={order} onChange={setOrder} onDrafted={setPayment} />;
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
      {(payment) => <Confirm key={id} resumed payment={payment} onCancelled={onCancelled} />}
    </Loaded>
  );
}
