import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Where install.sh puts what it unpacks. */
export const TOOLS = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tercet');

/** Below the range that the kernel hands out, so no connection takes it while its server restarts. */
export async function freePort() {
  const port = randomInt(10_000, 32_768);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Runs a server, which ends with this process at the latest. */
export function launch(command, { signal = 'SIGKILL', ...options } = {}) {
  const child = spawn('setpriv', ['--pdeathsig', signal, ...command], { ...options, stdio: 'pipe' });
  const exited = once(child, 'exit');
  let log = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => (log = (log + text).slice(-4000)));
  const running = () => child.exitCode === null && child.signalCode === null;

  return {
    running,
    signal: (name) => child.kill(name),
    async stop(name = signal) {
      child.kill(name);
      await exited;
    },
    /** Waits until `check` gives true. Fails with the server's log if it ends or a minute passes. */
    async until(check) {
      const deadline = Date.now() + 60_000;
      let cause;
      while (running() && Date.now() < deadline) {
        if (await check().catch((error) => void (cause = error))) return;
        await sleep(20);
      }
      throw new Error(`${command[0]} ${running() ? 'is stuck' : 'has ended'}:\n${log}`, { cause });
    },
  };
}
