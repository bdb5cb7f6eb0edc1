import { listen } from '../server/http/listen.ts';
import { systemClock } from '../server/infra/clock.ts';
import { openDatabase } from '../server/infra/database.ts';
import { createLog } from '../server/infra/log.ts';
import { MasterKeys } from '../server/infra/master-keys.ts';
import { smtpMailer } from '../server/infra/smtp.ts';
import { startService } from '../server/service.ts';
import type { Settings } from './settings.ts';

const POOL_SIZE = 20;

/** Wires the service to the real world, and gives the function that stops it. */
export async function startServing(settings: Settings) {
  const log = createLog(settings.TERCET_LOG_LEVEL);
  const db = openDatabase(settings.DATABASE_URL, POOL_SIZE);
  const from = settings.TERCET_MAIL_FROM ?? `Tercet <tercet@${new URL(settings.PUBLIC_URL).hostname}>`;
  const service = await startService({
    db,
    log,
    clock: systemClock,
    masterKeys: new MasterKeys([settings.TERCET_MASTER_KEY]),
    network: settings.TERCET_NETWORK,
    publicUrl: settings.PUBLIC_URL,
    electrumUrls: settings.ELECTRUM_URL,
    mailer: smtpMailer(settings.SMTP_URL, from),
    proxies: settings.TERCET_PROXIES,
  });
  const server = await listen(settings.TERCET_HOST, settings.PORT);
  server.serve(service.app);
  log.info({ port: server.port, network: settings.TERCET_NETWORK }, 'Listening');

  return async () => {
    await server.close();
    await service.stop();
    await db.destroy();
  };
}
