import { cancellation } from "@millrace/chunk/internal";

interface Cancellable {
  isCancelled(): boolean;
}

let running: Cancellable | undefined;

/** Runs kernels that may take long, and so call `poll` now and then. */
export function cancellably<T>(query: Cancellable, action: () => T): T {
  const outer = running;
  running = query;
  try {
    return action();
  } finally {
    running = outer;
  }
}

export function poll(): void {
  if (running?.isCancelled()) throw cancellation();
}
