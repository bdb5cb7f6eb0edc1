import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice } from '../../ui/notice.tsx';
import { Loading } from '../../ui/states.tsx';

interface Props<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown };
  children: (data: Data) => ReactNode;
}

/** A query's three states. Data that was read stays on screen when a later read fails. */
export function Loaded<Data>({ query, children }: Props<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <ErrorNotice error={query.error}>
      <div className="row">
        <Button small onClick={() => query.refetch()}>
          Try again
        </Button>
      </div>
    </ErrorNotice>
  );
}
