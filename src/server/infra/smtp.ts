import { createTransport } from 'nodemailer';
import { MAILS_AT_ONCE, type Mailer } from './mail.ts';

const DEADLINE_MS = 15_000;

interface SmtpMailer extends Mailer {
  verify(): Promise<true>;
  /** Ends the connections that are kept for the next mail. */
  close(): void;
}

export function smtpMailer(url: string, from: string): SmtpMailer {
  const transport = createTransport({
    url,
    pool: true,
    maxConnections: MAILS_AT_ONCE,
    idleTimeout: DEADLINE_MS / 2,
    // Once, for a connection that the server closed while it lay idle.
    maxRequeues: 1,
    connectionTimeout: DEADLINE_MS,
    greetingTimeout: DEADLINE_MS,
    socketTimeout: DEADLINE_MS,
  });
  return {
    verify: () => transport.verify(),
    close: () => transport.close(),
    async send({ to, subject, text }) {
      try {
        await transport.sendMail({ from, to: { name: '', address: to }, subject, text });
        return 'sent';
      } catch (error) {
        const { command, responseCode } = error as { command?: string; responseCode?: number };
        if (command !== 'RCPT TO' || !responseCode) throw error;
        // No such mailbox. Other 5xx codes can mean a fault in our settings, which the operator will mend.
        return [550, 551, 553].includes(responseCode) ? 'refused' : 'deferred';
      }
    },
  };
}
