import fc from "fast-check";
import { queries } from "../pipelines/arbitraries.js";
import type { Query } from "../pipelines/plan.js";

/** All that a simulated run depends on, apart from its schedule. */
export interface Scenario {
  /** With none, the caller does everything, as in step mode. */
  readonly workers: number;
  readonly queries: readonly Query[];
  readonly stepsBetweenQueries?: number | undefined;
  /** Sets how many tasks fit in a time slice. By default the clock stands still. */
  readonly msPerClockReading?: number | undefined;
  /** The step after which the first worker exits, at the end of its round. */
  readonly workerDiesAt?: number | undefined;
}

export const scenarios: fc.Arbitrary<Scenario> = fc.record({
  workers: fc.constantFrom(0, 1, 2, 2, 3, 4),
  queries: fc.oneof({ weight: 4, arbitrary: fc.tuple(queries) }, { weight: 1, arbitrary: fc.tuple(queries, queries) }),
  stepsBetweenQueries: fc.nat(2000),
  msPerClockReading: fc.constantFrom(0.01, 0.3, 1, 5),
  workerDiesAt: fc.oneof({ weight: 9, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: fc.nat(1500) }),
});
