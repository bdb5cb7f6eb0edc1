import { randomUUID } from 'node:crypto';
import type { Context } from '../context.ts';
import { after, DAY, MINUTE } from './clock.ts';
import { writeTogether, type Trx } from './database.ts';
import { claimDue, retryTime } from './jobs.ts';
import { deleteSecret, readSecret, storeSecret } from './secrets.ts';

export interface Mail {
  to: string;
  subject: string;
  text: string;
}

export interface Mailer {
  /** `refused` and `deferred` are the server's word on this one mail. A fault that would stop any mail throws. */
  send(mail: Mail): Promise<Outcome>;
}

type Outcome = 'sent' | 'refused' | 'deferred';

/** Then it counts as refused, so that one dead mailbox cannot hold up a wait for ever. */
const LONGEST_DEFERRAL = 3 * DAY;

/** Some providers allow a sender no more connections. */
export const MAILS_AT_ONCE = 3;

// Mail carries links that act, so it is encrypted until it is sent and forgotten afterwards.
const label = (id: string) => ({ name: `mail/${id}` });

/** `topic` lets a delayed action see when its notices have left. */
export async function queueMail(ctx: Context, trx: Trx, mail: Mail, topic?: string) {
  const id = randomUUID();
  const now = ctx.clock.now();
  await trx('mails').insert({ id, topic: topic ?? null, due_at: now, created_at: now });
  await storeSecret(ctx, trx, label(id), Buffer.from(JSON.stringify(mail)));
  ctx.jobs.wakeAfter(trx, 'mail');
}

interface MailRow {
  id: string;
  topic: string | null;
  attempts: number;
  deferred_at: Date | null;
}

/** Stops when none of a batch gets through: while the mail server is down, the rest would fail too. */
export async function sendDueMail(ctx: Context, mailer: Mailer) {
  for (;;) {
    const rows = await claimDue<MailRow>(ctx, 'mails', MINUTE, MAILS_AT_ONCE);
    const texts = rows.map(({ id }) => readSecret(ctx, ctx.db, label(id)));
    // All are read first, so that the oldest is begun first. One that fails does not keep back the others.
    await Promise.allSettled(texts);
    const deliveries = rows.map(async (row, at) => deliver(ctx, mailer, row, await texts[at]));
    await Promise.allSettled(deliveries);
    if (!(await Promise.all(deliveries)).includes(true)) return;
  }
}

async function deliver(ctx: Context, mailer: Mailer, row: MailRow, stored?: Buffer): Promise<boolean> {
  if (!stored) return true; // Another instance has just sent it.
  const { id, topic, attempts } = row;
  const unsent = ctx.db('mails').where({ id }).whereNotNull('due_at');
  let outcome: Outcome;
  try {
    outcome = await mailer.send(JSON.parse(stored.toString()) as Mail);
  } catch (err) {
    ctx.log.warn({ err, mailId: id, attempts }, 'Mail could not be sent and will be tried again');
    await unsent.update({ due_at: retryTime(ctx, attempts, 5 * MINUTE) });
    return false;
  }
  const now = ctx.clock.now();
  const deferred_at = row.deferred_at ?? now;
  const deferredFor = now.getTime() - deferred_at.getTime();
  if (outcome === 'deferred' && deferredFor < LONGEST_DEFERRAL) {
    ctx.log.warn({ mailId: id, attempts }, 'The mail server put off a recipient');
    // Each pause is as long as all those before it, so bad addresses cannot crowd out good ones.
    await unsent.update({ deferred_at, due_at: after(now, Math.max(MINUTE, deferredFor)) });
    return true;
  }
  if (outcome !== 'sent') ctx.log.warn({ mailId: id }, 'The mail server refused a recipient for good');
  const done = ctx
    .db('mails')
    .where({ id })
    .update({ due_at: null, sent_at: outcome === 'sent' ? now : null });
  await writeTogether(ctx.db, done, deleteSecret(ctx.db, label(id)));
  if (topic) ctx.jobs.wake('actions');
  return true;
}
