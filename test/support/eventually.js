import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `check` until it stops throwing, and gives its result. The deadline only bounds a failure. */
export async function eventually(check, deadlineMs = 60_000) {
  const deadline = Date.now() + deadlineMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}
