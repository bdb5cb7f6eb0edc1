import { useEffect, useRef } from 'react';
import { cancelAction, unfreezeAccount, type Action } from '../../../core/api/actions.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNotice, Notice } from '../../ui/notice.tsx';
import { useAction } from '../../ui/use-action.ts';
import { ActionTiming, PaymentFacts, useAccountWait } from '../parts/action-facts.tsx';
import { FactorButton } from '../parts/factor-dialog.tsx';
import { usePendingActions } from '../parts/use-pending-actions.ts';
import { refresh, tercet, useSession } from '../service.ts';

const POLLED = { refetchInterval: 5000 };
/** More would push the page out of sight. */
const MOST_UNFOLDED = 3;

export function AccountBanners() {
  const frozen = useSession(POLLED).data?.frozen;
  const actions = usePendingActions(POLLED);
  useRefreshOnEnd(actions);
  const banners = actions.map((action) => <Waiting key={action.id} action={action} />);
  return (
    <>
      {frozen && <Frozen thawing={actions.some(({ kind }) => kind === 'unfreeze')} />}
      {banners.slice(0, MOST_UNFOLDED)}
      {banners.length > MOST_UNFOLDED && (
        <details>
          <summary>{banners.length - MOST_UNFOLDED} more waiting</summary>
          <div className="stack">{banners.slice(MOST_UNFOLDED)}</div>
        </details>
      )}
    </>
  );
}

/** An action that has ended may have changed anything on screen. */
function useRefreshOnEnd(actions: Action[]) {
  const before = useRef(actions);
  useEffect(() => {
    const pending = new Set(actions.map(({ id }) => id));
    if (before.current.some(({ id }) => !pending.has(id))) void refresh();
    before.current = actions;
  }, [actions]);
}

function Frozen({ thawing }: { thawing: boolean }) {
  const wait = useAccountWait();
  return (
    <Notice tone="warning" title="This account is frozen">
      <p>The service signs no payment. You can still receive, and your keycard still spends without it.</p>
      {!thawing && (
        <div className="row">
          <FactorButton
            label="Unfreeze"
            title="Unfreeze the account"
            submit="Ask to unfreeze"
            onProof={(body) => tercet.call(unfreezeAccount, { body })}
          >
            <p>
              Payments work again {wait}. If someone else had your password or your computer, first change the
              password from a device that you trust.
            </p>
          </FactorButton>
        </div>
      )}
    </Notice>
  );
}

const TITLES: Partial<Record<Action['kind'], string>> = {
  withdrawal: 'A payment is waiting',
  claim: 'A claim on a wallet is waiting',
};

function Waiting({ action }: { action: Action }) {
  const { id, kind, summary, payment, firm } = action;
  const cancel = useAction(async () => {
    await tercet.call(cancelAction, { params: { id }, body: {} });
    await refresh();
  });
  const label = (
    <>
      Cancel request<span className="visually-hidden">: {summary}</span>
    </>
  );

  return (
    <Notice tone="warning" title={TITLES[kind] ?? 'A security change is waiting'}>
      <p>{summary}</p>
      <ActionTiming action={action} />
      {payment && (
        <details>
          <summary>Recipients and amounts</summary>
          <PaymentFacts payment={payment} />
        </details>
      )}
      <ErrorNotice error={cancel.error} />
      <div className="row">
        {firm ? (
          <FactorButton
            label={label}
            title="Cancel this claim"
            submit="Cancel the claim"
            onProof={async (body) => void (await tercet.call(cancelAction, { params: { id }, body }))}
          >
            <p>
              It was made with the backup key and a second factor. If that was not you, someone has both:
              cancel it, replace your authenticator and move the money to a new wallet.
            </p>
          </FactorButton>
        ) : (
          <Button small busy={cancel.busy} onClick={cancel.run}>
            {label}
          </Button>
        )}
      </div>
    </Notice>
  );
}
