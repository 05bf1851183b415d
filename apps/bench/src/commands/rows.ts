import { join } from "node:path";
import { connect } from "@millrace/engine";
import type { Command, Options } from "../command.js";
import { connectDuckDB } from "../engines/duckdb.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { median } from "../statistics.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";

const MAX_ROWS = 1_000_000;

export const rows: Command = {
  summary: "Up to a million rows of a CSV file as JavaScript objects, against DuckDB's getRowObjectsJS",
  usualNames: ["events.csv"],
  options: ["runs", "rows", "threads", "data"],
  run: runRows,
};

async function runRows(options: Options): Promise<boolean> {
  const { names, runs, threads } = options;
  const { folder, description } = await prepareData(loadQueries(["*"]), options);
  const db = await connect({ threads });
  const duckdb = await connectDuckDB(threads);
  const table: string[][] = [];
  let doCountsAgree = true;
  for (const name of names) {
    const sql = `SELECT * FROM '${join(folder, name).replaceAll("'", "''")}' LIMIT ${MAX_ROWS}`;
    const rivals = [() => db.query(sql).rows(), async () => (await duckdb.runAndReadAll(sql)).getRowObjectsJS()];
    const times = rivals.map((): number[] => []);
    const counts = new Set<number>();
    for (let run = 0; run < runs; run++) {
      for (const [i, fetchRows] of rivals.entries()) {
        const start = performance.now();
        counts.add((await fetchRows()).length);
        times[i]!.push(performance.now() - start);
      }
    }
    doCountsAgree &&= counts.size === 1;
    const [ours, theirs] = times.map(median);
    table.push([name, [...counts].join(" or "), ours!.toFixed(0), theirs!.toFixed(0), (ours! / theirs!).toFixed(2)]);
  }
  duckdb.closeSync();
  await db.close();
  printReport(markdownTable(["File", "Rows", "Millrace (ms)", "DuckDB (ms)", "Ratio"], table), [
    `Data: ${description}. Runs: ${runs}, alternating in one process. Times are medians, and include reading the file.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
  ]);
  return doCountsAgree;
}
