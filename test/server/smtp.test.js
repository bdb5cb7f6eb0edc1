import { SMTPServer } from 'smtp-server';
import { MAILS_AT_ONCE } from '../../src/server/infra/mail.ts';
import { smtpMailer } from '../../src/server/infra/smtp.ts';
import { eventually } from '../support/eventually.js';

/** It answers each recipient with the code that begins the address. */
async function startServer(port = 0) {
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onConnect: (_session, done) => (started.connections++, done()),
    onRcptTo({ address }, _session, done) {
      const responseCode = parseInt(address);
      done(responseCode === 250 ? null : Object.assign(new Error('No'), { responseCode }));
    },
    onData: (stream, _session, done) => stream.resume().on('end', done),
  });
  await new Promise((resolve) => server.listen(port, '127.0.0.1', resolve));
  const stop = () => new Promise((resolve) => server.close(resolve));
  const started = { port: server.server.address().port, connections: 0, stop };
  return started;
}

let server, mailer;
beforeEach(async () => {
  server = await startServer();
  mailer = smtpMailer(`smtp://127.0.0.1:${server.port}`, 'tercet@example.com');
});
afterEach(() => (mailer.close(), server.stop()));

const send = (code) => mailer.send({ to: `${code}@example.com`, subject: 'Notice', text: 'Text' });

test("a mail server's word on one recipient is told apart from a fault that stops all mail", async () => {
  const outcomes = await Promise.all([250, 550, 450, 552].map(send));
  expect(outcomes).toEqual(['sent', 'refused', 'deferred', 'deferred']);
  await server.stop();
  await eventually(() => expect(send(250)).rejects.toThrow('ECONNREFUSED'));
});

test('many mails share a few connections, which are made again after the server restarts', async () => {
  expect(await Promise.all(Array(20).fill(250).map(send))).toEqual(Array(20).fill('sent'));
  expect(server.connections).toBe(MAILS_AT_ONCE);
  await server.stop();
  server = await startServer(server.port);
  expect(await send(250)).toBe('sent');
});
