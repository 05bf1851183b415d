import type { Command, Options } from "../command.js";
import { markdownTable, printReport, progress } from "../report.js";
import { failEachAllocation, failEachPath } from "../steadiness/failing-allocations.js";
import { startWorkers, withSite } from "../steadiness/site.js";
import { KINDS } from "../steadiness/workload.js";
import { selectQueries } from "../yardstick/queries.js";

/** Enough for a query to go to the workers in several chunks. */
const ROWS = 140_000;

export const allocations: Command = {
  summary: "Fails each allocation of a query in turn, and looks for leaks and hangs",
  usualNames: ["*"],
  usualQueries: 5000,
  options: ["queries", "threads"],
  run: runAllocations,
};

async function runAllocations({ names, queries, threads }: Options): Promise<boolean> {
  const rows: string[][] = [];
  const notes: string[] = [];
  await withSite(threads, async (site) => {
    await startWorkers(site);
    for (const { name } of selectQueries(
      Object.keys(KINDS).map((name) => ({ name })),
      names,
    )) {
      const job = KINDS[name]!({ rows: ROWS, salt: 1, table: "t", folder: site.folder });
      const all = await failEachAllocation(site, job, queries);
      const paths = all.tried < all.found ? await failEachPath(site, job) : undefined;
      const faults = [...all.faults, ...(paths?.faults ?? [])];
      progress(`${name}: ${all.tried} of ${all.found} allocations, ${faults.length} faults`);
      rows.push(
        [name, all.found, all.tried, paths ? `${paths.tried} of ${paths.found}` : "", faults.length].map(String),
      );
      notes.push(...faults.map((fault) => `${name}: ${fault}`));
    }
  });
  printReport(markdownTable(["Query", "Allocations", "Failed in turn", "Call stacks failed", "Faults"], rows), notes);
  return notes.length === 0;
}
