import { availableParallelism } from "node:os";
import { Runner } from "@millrace/executor/internal";
import fc from "fast-check";
import { queries } from "../pipelines/arbitraries.js";
import { CHECKED_PROCESSORS } from "../pipelines/build.js";
import { bundle } from "../rewrite/bundle.js";
import { Trial } from "./trial.js";

const HEAP_BYTES = 256 << 20;
const HANG_MS = 30_000;
/** One query in so many runs in step mode, on the same heap. */
const STEP_MODE_ODDS = 8;

export interface StressOptions {
  /** The first query's. Each later one has the next number. */
  readonly seed: number;
  readonly runs: number;
  /** By default twice the cores, and at least 4. */
  readonly threads?: number | undefined;
  readonly atOnce?: number | undefined;
}

/** Runs generated queries on real threads, and counts their outcomes. It rejects on a hang, a leak or a wrong row. */
export async function stress({
  seed: firstSeed,
  runs,
  threads = Math.max(4, 2 * availableParallelism()),
  atOnce = 4,
}: StressOptions): Promise<Record<string, number>> {
  const runner = new Runner({ threads, memoryLimit: HEAP_BYTES }, CHECKED_PROCESSORS, await bundle("stress/worker.ts"));
  const idleBytes = runner.heap.usedBytes;
  const outcomes: Record<string, number> = {};
  let started = 0;
  const runInTurn = async (): Promise<void> => {
    while (started < runs) {
      const outcome = await runOne(runner, firstSeed + started++);
      outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    }
  };
  try {
    await Promise.all(Array.from({ length: atOnce }, runInTurn));
  } catch (error) {
    started = runs;
    // Closing waits for every query, and one may be hung.
    void runner.close();
    throw error;
  }
  const leakedBytes = runner.heap.usedBytes - idleBytes;
  await runner.close();
  if (leakedBytes !== 0) throw new Error(`The heap did not get ${leakedBytes} bytes back`);
  return outcomes;
}

async function runOne(runner: Runner, seed: number): Promise<string> {
  const query = fc.sample(queries, { seed, numRuns: 1, unbiased: true })[0]!;
  let watchdog: NodeJS.Timeout | undefined;
  const hang = new Promise<never>((_, reject) => {
    watchdog = setTimeout(() => reject(new Error(`It has not ended after ${HANG_MS} ms`)), HANG_MS);
  });
  try {
    return await Promise.race([
      new Trial(seed % STEP_MODE_ODDS === 0 ? runner.stepped : runner.pooled, query).run(),
      hang,
    ]);
  } catch (cause) {
    const replay = `npm run check -- stress --seed=${seed} --runs=1`;
    throw new Error(`${cause}\nQuery: ${JSON.stringify(query)}\nRun it again: ${replay}`, { cause });
  } finally {
    clearTimeout(watchdog);
  }
}
