import { createTransport } from 'nodemailer';
import type { Mailer } from './mail.ts';

const DEADLINE_MS = 15_000;

export function smtpMailer(url: string, from: string): Mailer & { verify(): Promise<true> } {
  const transport = createTransport({
    url,
    connectionTimeout: DEADLINE_MS,
    greetingTimeout: DEADLINE_MS,
    socketTimeout: DEADLINE_MS,
  });
  return {
    verify: () => transport.verify(),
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
