import { SMTPServer } from 'smtp-server';
import { smtpMailer } from '../../src/server/infra/smtp.ts';

test("a mail server's word on one recipient is told apart from a fault that stops all mail", async () => {
  const server = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _session, done) {
      const responseCode = parseInt(address);
      done(responseCode === 250 ? null : Object.assign(new Error('No'), { responseCode }));
    },
    onData: (stream, _session, done) => stream.resume().on('end', done),
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const mailer = smtpMailer(`smtp://127.0.0.1:${server.server.address().port}`, 'tercet@example.com');
  const send = (code) => mailer.send({ to: `${code}@example.com`, subject: 'Notice', text: 'Text' });

  const outcomes = await Promise.all([250, 550, 450, 552].map(send));
  await new Promise((resolve) => server.close(resolve));
  expect(outcomes).toEqual(['sent', 'refused', 'deferred', 'deferred']);
  await expect(send(250)).rejects.toThrow('ECONNREFUSED');
});
