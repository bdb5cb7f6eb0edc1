// Every feature's routes, delayed actions and background work, in one place.
import { addressEndpoints } from './addresses/routes.ts';
import { sessionEndpoints } from './accounts/session-routes.ts';
import { signUpEndpoints } from './accounts/sign-up.ts';
import { actionEndpoints } from './actions/routes.ts';
import { applyUnfreeze } from './actions/stop.ts';
import type { Appliers } from './actions/sweep.ts';
import { enrolmentEndpoints } from './factors/enrolment.ts';
import type { Endpoint } from './http/endpoint.ts';
import { ledgerEndpoints } from './ledger/routes.ts';
import { applyApprover } from './policy/approvers.ts';
import { applyPolicy, policyEndpoints } from './policy/routes.ts';
import { creationEndpoints } from './wallets/creation.ts';
import { walletEndpoints } from './wallets/routes.ts';
import { applyWithdrawal } from './withdrawals/cosign.ts';
import { withdrawalEndpoints } from './withdrawals/routes.ts';

export const featureEndpoints: Endpoint[] = [
  ...signUpEndpoints,
  ...sessionEndpoints,
  ...enrolmentEndpoints,
  ...creationEndpoints,
  ...walletEndpoints,
  ...addressEndpoints,
  ...ledgerEndpoints,
  ...withdrawalEndpoints,
  ...policyEndpoints,
  ...actionEndpoints,
];

export const appliers = {
  withdrawal: applyWithdrawal,
  policy: applyPolicy,
  approver: applyApprover,
  unfreeze: applyUnfreeze,
} as unknown as Appliers;
