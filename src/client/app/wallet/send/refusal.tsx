import { violation, type Violation } from '../../../../core/api/policy.ts';

import { ErrorNotice, hasCode, Notice } from '../../../ui/notice.tsx';
import { Time } from '../../../ui/time.tsx';

/** Why a payment was refused, with what the person can do about it. */
export function Refusal({ error }: { error: unknown }) {
  const listed =
    hasCode(error, 'policy_refused') && violation.array().safeParse(error.details.violations).data;
  if (listed) return <Violations violations={listed} />;
  return (
    <ErrorNotice error={error}>
      {hasCode(error, 'insufficient_funds') && <p>Lower the amount, or tick “Send everything”.</p>}
      {hasCode(error, 'coins_busy') && <p>Finish or cancel any other payment, or wait for the next block.</p>}
    </ErrorNotice>
  );
}

function Violations({ violations }: { violations: Violation[] }) {
  return (
    <Notice tone="danger" title="This wallet’s rules do not allow this payment">
      {violations.map(({ rule, message, nextFreeAt }) => (
        <p key={rule}>
          {message}{' '}
          {nextFreeAt && (
            <>
              In your time zone, that is <Time at={nextFreeAt} />.
            </>
          )}
        </p>
      ))}
    </Notice>
  );
}
