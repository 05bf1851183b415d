/** Milliseconds. Readings from different threads of one process can be compared. */
export type Clock = () => number;

const { hrtime } = process;

/** Not `performance.now`, which is slow to load and need not start from the same moment on every thread. */
export const systemClock: Clock = () => {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
};

/** How long a thread stays on one query, and how long it keeps its event loop waiting. */
export const SLICE_MS = 4;

/** Not `timers/promises`, which costs start-up a millisecond. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** `setTimeout` fires at once when given more. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** A timer that does not keep the process alive, and never fires for 0. Gives the function that cancels it. */
export function startTimer(ms: number, action: () => void): () => void {
  const timer = ms > 0 && ms < MAX_TIMER_MS ? setTimeout(action, ms).unref() : undefined;
  return () => clearTimeout(timer);
}
