import type { Command, Options } from "../command.js";
import { describeMachine, markdownTable, mebibytes, millraceVersion, printReport, progress } from "../report.js";
import { median } from "../statistics.js";
import { withSite } from "../steadiness/site.js";
import { type Sample, Soak } from "../steadiness/soak.js";

const ROUNDS = 10;
const QUERIES_PER_KILL = 2000;
/** How much more memory the late rounds may hold than the early ones. */
const MAX_GROWTH = 1.25;

export const soak: Command = {
  summary: "Mixed queries, 32 at a time, with cancels, errors and killed workers: the answers, and what is held after",
  usualNames: [],
  usualQueries: 50_000,
  options: ["queries", "threads", "seed"],
  run: runSoak,
};

async function runSoak({ queries, threads, seed }: Options): Promise<boolean> {
  const perRound = Math.ceil(queries / ROUNDS);
  const run = new Soak(seed, QUERIES_PER_KILL);
  const samples: Sample[] = [];
  await withSite(threads, async (site) => {
    while (samples.length < ROUNDS) {
      const known = run.faults.length;
      samples.push(await run.round(site, perRound));
      progress(`${samples.length * perRound} queries, ${run.faults.length} faults`);
      for (const fault of run.faults.slice(known)) progress(fault);
    }
  }).finally(() => run.end());

  const faults = [...run.faults];
  for (const measure of ["residentBytes", "scriptBytes"] as const) {
    // The first round fills the caches of compiled code.
    const values = samples.slice(1).map((sample) => sample[measure]);
    const half = values.length >>> 1;
    if (median(values.slice(half)) > MAX_GROWTH * median(values.slice(0, half))) faults.push(`${measure} grew`);
  }
  const header = ["Queries", "Resident (MiB)", "JavaScript (MiB)", "Heap (bytes)", "Descriptors", "Temporary files"];
  const rows = samples.map((sample, round) =>
    [
      (round + 1) * perRound,
      mebibytes(sample.residentBytes),
      mebibytes(sample.scriptBytes),
      sample.heapBytes,
      sample.descriptors,
      sample.temporaryFiles,
    ].map(String),
  );
  printReport(markdownTable(header, rows), [
    `${[...run.tally].map(([name, count]) => `${name}: ${count}`).join(", ")}. Workers killed: ${run.kills}.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}. Threads: ${threads}.`,
    ...faults,
  ]);
  return faults.length === 0;
}
