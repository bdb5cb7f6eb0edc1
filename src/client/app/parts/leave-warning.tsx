import { useBeforeUnload, useBlocker } from 'react-router';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';

const hold = (event: BeforeUnloadEvent) => event.preventDefault();

/** Asks before a link or a reload drops what cannot be shown again. A screen leaves freely with `replace`. */
export function LeaveWarning({ children }: { children: string }) {
  const blocker = useBlocker(({ historyAction }) => String(historyAction) !== 'REPLACE');
  useBeforeUnload(hold);
  if (blocker.state !== 'blocked') return null;
  return (
    <Dialog title="Leave this page?" onClose={blocker.reset}>
      <p>{children}</p>
      <div className="row actions">
        <Button kind="primary" onClick={blocker.reset}>
          Stay
        </Button>
        <Button onClick={blocker.proceed}>Leave</Button>
      </div>
    </Dialog>
  );
}
