import { freezeAccount } from '../../../core/api/actions.ts';
import { Form } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { useAccountWait } from '../parts/action-facts.tsx';
import { DialogButton } from '../parts/factor-dialog.tsx';
import { refresh, tercet, useAccount } from '../service.ts';

export function FreezeSection() {
  const { frozen } = useAccount();
  const wait = useAccountWait();

  async function freeze() {
    await tercet.call(freezeAccount);
    await refresh();
    scrollTo(0, 0);
  }

  return (
    <Card
      title="Freeze"
      lead={
        frozen
          ? 'The account is frozen. Freezing it again cancels whatever has been asked for since.'
          : 'If someone else may have your password or your computer, stop all payments at once.'
      }
    >
      <div className="row">
        <DialogButton kind="danger" icon="lock" label="Freeze the account" title="Freeze the account?">
          {(close) => (
            <Form submit="Freeze now" onSubmit={() => freeze().then(close)}>
              <p>
                The service stops signing, and ends unsigned payments, waiting changes and spending tokens.
                You can still receive.
              </p>
              <p className="muted">Unfreezing takes a second factor, and happens {wait}.</p>
            </Form>
          )}
        </DialogButton>
      </div>
    </Card>
  );
}
