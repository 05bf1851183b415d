import type { Heap } from "@millrace/chunk/internal";
import type { Database } from "@millrace/engine";
import { findFault, findLeak, holdingsOf, outcomeOf, type Site } from "./site.js";
import { answerOf, type Job } from "./workload.js";

const COUNTLESS = 2 ** 30;

export interface Trials {
  readonly allocations: number;
  /** How many of them were made to fail. */
  readonly tried: number;
  readonly faults: readonly string[];
}

/** The engine does not publish its heap. */
function heapOf(db: Database): Heap {
  return Reflect.get(db, "session").runner.heap;
}

/**
 * Fails each allocation of a job in turn: alone, and then with all that follow it. If there are more than `most`, it
 * picks that many, evenly spaced.
 */
export async function failEachAllocation(site: Site, job: Job, most: number): Promise<Trials> {
  const { db } = site;
  const heap = heapOf(db);
  const faults: string[] = [];
  let before = holdingsOf(site);

  const attempt = async (passes: number, isLasting: boolean): Promise<number> => {
    heap.fuse.set(passes, isLasting);
    const outcome = await outcomeOf(`${job.sql}, at allocation ${passes}`, answerOf(db, job));
    const remaining = heap.fuse.remove();
    if (job.cleanUp) await db.exec(job.cleanUp);
    const fault =
      findFault(outcome, job.answer, remaining < 0 ? ["MEMORY_LIMIT_EXCEEDED"] : []) ?? (await findLeak(site, before));
    if (heap.isLost) throw new Error(`The heap was lost at allocation ${passes} of ${job.sql}`, { cause: outcome });
    if (fault) {
      faults.push(`allocation ${passes}${isLasting ? " and all after it" : ""} gave ${fault}`);
      before = holdingsOf(site);
    }
    return passes - remaining;
  };

  const allocations = await attempt(COUNTLESS, false);
  const tried = Math.min(most, allocations);
  for (let trial = 0; trial < tried; trial++) {
    for (const isLasting of [false, true]) await attempt(Math.floor((trial * allocations) / tried), isLasting);
  }
  await attempt(COUNTLESS, false);
  return { allocations, tried, faults };
}
