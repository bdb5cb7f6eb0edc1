import { setTimeout as sleep } from 'node:timers/promises';
import { Router } from 'express';
import type { Context } from '../context.ts';
import { readInstallation } from '../infra/installation.ts';

const DATABASE_DEADLINE_MS = 3000;

/** Chain and mail are left out: without them an owner can still log in, cancel and freeze. */
async function obstacle({ db, masterKeys }: Context): Promise<string | undefined> {
  const installation = await Promise.race([
    readInstallation(db).catch(() => undefined),
    sleep(DATABASE_DEADLINE_MS, undefined, { ref: false }),
  ]);
  if (!installation) return 'The database does not answer.';
  if (!masterKeys.holds(installation.master_key_version!)) return 'The current master key is missing.';
}

export const healthRoutes = (ctx: Context) =>
  Router()
    .get('/healthz', (_req, res) => res.set('Cache-Control', 'no-store').type('text').send('ok\n'))
    .get('/readyz', async (_req, res) => {
      const problem = await obstacle(ctx);
      res
        .status(problem ? 503 : 200)
        .set('Cache-Control', 'no-store')
        .type('text')
        .send(`${problem ?? 'ok'}\n`);
    });
