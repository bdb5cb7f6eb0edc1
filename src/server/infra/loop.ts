import type { Logger } from 'pino';

export interface Loop {
  /** Asks for a pass now. */
  wake(): void;
  /** Resolves after a whole pass that began after this call. */
  pass(): Promise<void>;
  stop(): Promise<void>;
}

/** Runs `work` every `intervalMs` and when woken, never twice at once. A failure is logged and tried again. */
export function startLoop(log: Logger, name: string, intervalMs: number, work: () => Promise<unknown>): Loop {
  let last = Promise.resolve();
  let queued = false;
  let stopped = false;

  function pass() {
    if (queued) return last;
    queued = true;
    last = last.then(async () => {
      queued = false;
      try {
        if (!stopped) await work();
      } catch (err) {
        log.error({ err, job: name }, 'Background work failed and will be tried again');
      }
    });
    return last;
  }

  const wake = () => void pass();
  const timer = setInterval(wake, intervalMs);
  wake();
  return {
    wake,
    pass,
    stop() {
      stopped = true;
      clearInterval(timer);
      return last;
    },
  };
}
