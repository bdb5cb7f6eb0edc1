import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { listHistory, type HistoryEntry } from '../../../../core/api/ledger.ts';
import { Amount } from '../../../ui/amount.tsx';
import { Button } from '../../../ui/button.tsx';
import { Fact } from '../../../ui/facts.tsx';
import { Grouped } from '../../../ui/grouped.tsx';
import { Card } from '../../../ui/page.tsx';
import { Empty } from '../../../ui/states.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { LIVE, tercet } from '../../service.ts';
import { HistoryRow } from '../history-row.tsx';
import { OpenPayments } from '../open-payments.tsx';
import { useWallet } from '../use-wallet.ts';
import './activity.css';

export default function Activity() {
  const { id } = useWallet();
  const history = useInfiniteQuery({
    queryKey: ['history', id],
    queryFn: ({ pageParam }) => tercet.call(listHistory, { params: { id }, query: { cursor: pageParam } }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }) => pages.flatMap((page) => page.items),
    ...LIVE,
  });

  return (
    <>
      <OpenPayments />
      <Card>
        <Loaded query={history}>
          {(entries) => (entries.length ? <Entries entries={entries} /> : <Nothing />)}
        </Loaded>
        {history.hasNextPage && (
          <Button busy={history.isFetchingNextPage} onClick={() => history.fetchNextPage()}>
            Show older
          </Button>
        )}
      </Card>
    </>
  );
}

function Nothing() {
  const receive = (
    <Link className="button primary" to="receive">
      Get an address
    </Link>
  );
  return (
    <Empty icon="in" title="Your wallet is ready" action={receive}>
      Nothing has come in yet. Start with a small amount, and try sending it out again.
    </Empty>
  );
}

function Entries({ entries }: { entries: HistoryEntry[] }) {
  return (
    <ul className="list" aria-label="Transactions">
      {entries.map((entry) => (
        <li key={entry.txid}>
          <details className="entry grow">
            <summary>
              <HistoryRow entry={entry} />
            </summary>
            <Particulars entry={entry} />
          </details>
        </li>
      ))}
    </ul>
  );
}

const MEANINGS = {
  pending: 'The network has seen it, but it is not in a block yet, so it could still be undone.',
  confirmed: 'It is in a block. Each further block makes it harder to undo, and six are taken as final.',
  reversed: 'The network dropped or replaced it. It does not count towards your balance.',
};

/** A deposit's addresses are left out: they are only the service's word, and might be copied to be paid again. */
function Particulars({ entry }: { entry: HistoryEntry }) {
  return (
    <div className="well stack small">
      <p>{MEANINGS[entry.status]}</p>
      <dl className="facts">
        {entry.amount < 0n &&
          entry.addresses.map((address, index) => (
            <Fact key={index} label="To">
              <Grouped text={address} />
            </Fact>
          ))}
        {entry.fee !== null && (
          <Fact label="Network fee, included">
            <Amount sats={entry.fee} />
          </Fact>
        )}
        {entry.height !== null && <Fact label="Block">{entry.height}</Fact>}
        <Fact label="Transaction ID">
          <code>{entry.txid}</code>
        </Fact>
      </dl>
    </div>
  );
}
