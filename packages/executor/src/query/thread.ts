import type { Clock } from "../clock.js";
import type { CodeLoader } from "./code-loader.js";

/** What a lane needs of the thread that it runs on, and of the others. */
export interface ThreadContext {
  /** This thread's number. */
  readonly id: number;
  readonly clock: Clock;
  readonly loader: CodeLoader;
  /** Makes a thread look at its queries again. Returns whether it was parked. It uses no memory of any query. */
  wake(thread: number): boolean;
  runUserCode<T>(call: () => T): T;
}
