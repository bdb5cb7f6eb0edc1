import { listen } from '../server/http/listen.ts';
import { createLog } from '../server/infra/log.ts';
import { healthRoutes } from '../server/operator/health.ts';
import { startMetrics } from '../server/operator/metrics.ts';
import { startService } from '../server/service.ts';
import { connectDatabase, contextOf, mailerOf, SERVING } from './connect.ts';
import { refusePlainHttp } from './exposure.ts';
import type { Settings } from './settings.ts';

const STOP_DEADLINE_MS = 25_000;

/** Wires the service to the real world, and gives the function that stops it. */
export async function startServing(settings: Settings) {
  refusePlainHttp(settings);
  const { TERCET_HOST: host, TERCET_METRICS_PORT: metricsPort } = settings;
  const log = createLog(settings.TERCET_LOG_LEVEL);
  const ctx = contextOf(settings, await connectDatabase(settings.DATABASE_URL, SERVING), log);
  const metrics = startMetrics(ctx);
  const mailer = mailerOf(settings);
  const service = await startService({
    ...ctx,
    electrumUrls: settings.ELECTRUM_URL,
    mailer,
    middleware: [metrics.measure, healthRoutes(ctx)],
    proxies: settings.TERCET_PROXIES,
    requestsPerMinute: settings.TERCET_RATE_LIMIT,
    webhookAllow: settings.TERCET_WEBHOOK_ALLOW,
  });
  const server = await listen(host, settings.PORT);
  server.serve(service.app);
  const metricsServer = metricsPort ? await listen(host, metricsPort) : undefined;
  metricsServer?.serve(metrics.app);
  log.info({ port: server.port, network: ctx.network }, 'Listening');

  return async () => {
    log.info('Stopping');
    // Whatever hangs can be dropped: work that was not committed comes due again.
    setTimeout(() => {
      log.error('Work under way did not end in time');
      process.exit(1);
    }, STOP_DEADLINE_MS).unref();
    await Promise.all([server.close(), metricsServer?.close()]);
    await service.stop();
    mailer.close();
    await ctx.db.destroy();
    log.info('Stopped');
  };
}
