import type { Heap } from "@millrace/chunk/internal";

const CLEAR = 0;
const FIRED = 1;
/** Above these, the word names the node that is waiting. */
const FIRST_WAITER = 2;

export const LATCH_BYTES = 4;

/**
 * An event in one zeroed word of the heap, which one processor waits on and any thread fires. A firing with nobody
 * waiting is kept for the next wait. So none is lost, but a woken processor must test its condition again.
 */
export class Latch {
  constructor(
    private readonly heap: Heap,
    readonly address: number,
  ) {}

  /** Names the node to resume. Returns false, having used the firing up, if one came first. */
  arm(node: number): boolean {
    const { i32 } = this.heap;
    if (Atomics.compareExchange(i32, this.address >>> 2, CLEAR, FIRST_WAITER + node) === CLEAR) return true;
    Atomics.store(i32, this.address >>> 2, CLEAR);
    return false;
  }

  /** Fires, and returns the node that the caller must now resume, if any. Processors call `Runtime.fire` instead. */
  trip(): number | undefined {
    const { i32 } = this.heap;
    for (let seen = CLEAR; seen !== FIRED; ) {
      const found = Atomics.compareExchange(i32, this.address >>> 2, seen, seen === CLEAR ? FIRED : CLEAR);
      if (found === seen) return seen === CLEAR ? undefined : seen - FIRST_WAITER;
      seen = found;
    }
    return undefined;
  }
}

/** Something to wait on. A promise ties the wait to this thread's event loop, and its rejection fails the query. */
export type Awaitable = PromiseLike<unknown> | Latch;
