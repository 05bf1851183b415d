// Keeps long loops cancellable.

const EFFORT_BETWEEN_POLLS: u32 = 1 << 20;

/** Throws if the query is cancelled. */
@external("host", "poll")
declare function poll(): void;

let effort: u32 = 0;

/** Counts work, in units of about one byte read. */
@inline
export function spend(units: u32): void {
  effort += units;
  if (effort < EFFORT_BETWEEN_POLLS) return;
  effort = 0;
  poll();
}
