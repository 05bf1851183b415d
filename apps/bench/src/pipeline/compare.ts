import { Bench } from "tinybench";
import { median } from "../statistics.js";

/** V8 takes a few runs to optimise the scheduler on each thread, and meanwhile competes with it for the cores. */
export const WARM_UPS = 5;

/** Each task's median time in milliseconds. The tasks take turns, so that a noisy moment hits them alike. */
export async function compare<Name extends string>(
  tasks: Readonly<Record<Name, () => unknown>>,
  runs: number,
): Promise<(name: Name) => number> {
  const times = new Map<string, number[]>();
  for (let run = -WARM_UPS; run < runs; run++) {
    const bench = new Bench({ iterations: 1, time: 0, warmup: false, throws: true });
    for (const [name, task] of Object.entries<() => unknown>(tasks)) bench.add(name, task, { async: true });
    for (const { name, result } of await bench.run()) {
      if (run >= 0 && "latency" in result) times.set(name, [...(times.get(name) ?? []), result.latency.mean]);
    }
  }
  return (name) => median(times.get(name)!);
}
