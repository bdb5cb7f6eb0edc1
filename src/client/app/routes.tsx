import type { ComponentType } from 'react';
import type { RouteObject } from 'react-router';
import { Loading } from '../ui/states.tsx';
import { LogIn } from './log-in/log-in.tsx';
import { Crashed, NotFound } from './shell/dead-ends.tsx';
import { MembersOnly, VisitorsOnly } from './shell/gates.tsx';
import { Shell } from './shell/shell.tsx';
import { SignUp } from './sign-up/sign-up.tsx';

/** A screen whose code is fetched on the first visit. */
const screen = (load: () => Promise<{ default: ComponentType }>) => ({
  lazy: async () => ({ Component: (await load()).default }),
});

const walletTabs: RouteObject[] = [
  { index: true, ...screen(() => import('./wallet/activity/activity.tsx')) },
  { path: 'receive', ...screen(() => import('./wallet/receive/receive.tsx')) },
  { path: 'send', ...screen(() => import('./wallet/send/send.tsx')) },
  { path: 'keycard', ...screen(() => import('./wallet/keycard/keycard.tsx')) },
];

const memberScreens: RouteObject[] = [
  { index: true, ...screen(() => import('./wallets/wallets.tsx')) },
  { path: 'wallets/new', ...screen(() => import('./new-wallet/new-wallet.tsx')) },
  { path: 'wallets/:walletId', ...screen(() => import('./wallet/wallet.tsx')), children: walletTabs },
  { path: 'settings', ...screen(() => import('./settings/settings.tsx')) },
];

const visitorScreens: RouteObject[] = [
  { path: 'login', Component: LogIn },
  { path: 'signup', Component: SignUp },
];

export const routes: RouteObject[] = [
  {
    Component: Shell,
    children: [
      {
        ErrorBoundary: Crashed,
        HydrateFallback: Loading,
        children: [
          { Component: MembersOnly, children: memberScreens },
          { Component: VisitorsOnly, children: visitorScreens },
          { path: 'verify', ...screen(() => import('./sign-up/verify.tsx')) },
          { path: 'enrol', ...screen(() => import('./enrol/enrol.tsx')) },
          { path: '*', Component: NotFound },
        ],
      },
    ],
  },
];
