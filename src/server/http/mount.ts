// Every API request takes this one path, so no route can miss its access rule or its schemas.
import { Router, type Request, type Response } from 'express';
import * as z from 'zod';
import type { Route } from '../../core/api/route.ts';
import { TercetError } from '../../core/errors.ts';
import { lockAccount } from '../accounts/lock.ts';
import type { AccountRow } from '../accounts/queries.ts';
import type { Context } from '../context.ts';
import { sha256 } from '../infra/bearer-secrets.ts';
import type { Trx } from '../infra/database.ts';
import { admit } from './admit.ts';
import { readJsonBody } from './body.ts';
import type { Endpoint } from './endpoint.ts';
import { idempotencyOf } from './idempotency.ts';
import { notFound } from './problems.ts';

export function mountEndpoints(ctx: Context, endpoints: Endpoint[]): Router {
  const router = Router();
  for (const endpoint of endpoints) {
    router[endpoint.route.method](endpoint.route.path, (req, res) => serve(ctx, endpoint, req, res));
  }
  router.use(() => {
    throw notFound('route');
  });
  return router;
}

async function serve(ctx: Context, { route, handle }: Endpoint, req: Request, res: Response) {
  res.set('Cache-Control', 'no-store');
  const caller = await admit(ctx, route, req);
  if (!Object.values(req.params).every((id) => z.uuid().safeParse(id).success)) throw notFound('record');
  const query = route.query && validated(route.query, req.query);
  const body = route.body && validated(route.body, await readJsonBody(route, req, res));

  const fingerprint = () => fingerprintOf(req, body);
  const encode = (answer: unknown) => route.response && z.encode(route.response, answer);
  const idempotency = caller && idempotencyOf(ctx, route, caller, req, fingerprint);
  const saved = await idempotency?.find(ctx.db);
  if (saved) return send(route, res.set('Idempotent-Replayed', 'true'), saved.answer);

  const transact = (work: (trx: Trx, account: AccountRow) => Promise<unknown>) =>
    ctx.db.transaction(async (trx) => {
      await idempotency?.begin(trx);
      const answer = await work(trx, await lockAccount(trx, caller!.accountId));
      await idempotency?.save(trx, encode(answer));
      return answer;
    });
  const call = { ctx, req, res, caller, params: req.params, query, body, fingerprint, transact };
  send(route, res, encode(await handle(call as never)));
}

function send(route: Route, res: Response, answer: unknown) {
  if (route.response) res.status(route.status ?? 200).json(answer);
  else res.status(204).end();
}

function validated(schema: z.ZodType, input: unknown): unknown {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const errors = result.error.issues
    .flatMap(closestIssues)
    .slice(0, 10)
    .map(({ path, message }) => ({ field: path.join('.'), message: message.slice(0, 200) }));
  const detail = errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('; ');
  throw new TercetError('invalid_request', detail, { errors });
}

/** For a union, what is wrong with the form that the caller came nearest to. */
function closestIssues(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [issue];
  const nearest = issue.errors.toReversed().reduce((a, b) => (b.length < a.length ? b : a));
  return nearest.map((inner) => ({ ...inner, path: [...issue.path, ...inner.path] })).flatMap(closestIssues);
}

function fingerprintOf(req: Request, body: unknown): string {
  const { otp, passkey, ...request } = (body ?? {}) as Record<string, unknown>;
  const json = JSON.stringify(request, (_, value: unknown) =>
    typeof value === 'bigint' ? `${value}` : value,
  );
  return sha256(`${req.method} ${req.path}\n${json}`).toString('hex');
}
