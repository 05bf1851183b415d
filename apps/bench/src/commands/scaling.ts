import type { Command, Options } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { WARM_UPS } from "../pipeline/compare.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { median } from "../statistics.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";
import { allPassed, alternate, faultNotes, measureEach, tableRows } from "../yardstick/trial.js";

export const scaling: Command = {
  summary: "Millrace on one thread against two, or --threads",
  usualNames: ["numbers-group"],
  options: ["runs", "rows", "threads", "data"],
  run: runScaling,
};

async function runScaling(options: Options): Promise<boolean> {
  const { names, runs, threads } = options;
  const queries = loadQueries(names);
  const { folder, description } = await prepareData(queries, options);
  const clickhouse = new EngineProcess("ClickHouse", threads, folder);
  const rivals = [1, threads].map((count) => new EngineProcess("Millrace", count, folder));

  const outcomes = await withEngines([clickhouse, ...rivals], () =>
    measureEach(queries, async (query) => {
      const reference = await askReference(clickhouse, query.sql);
      // One thread leaves a core free for V8's compiler, so a cold start would flatter it.
      await alternate(rivals, query, reference, WARM_UPS);
      const [one, many] = (await alternate(rivals, query, reference, runs)).map(median);
      return { one: one!, many: many! };
    }),
  );

  const header = ["Query", "1 thread (ms)", `${threads} threads (ms)`, "Speed-up"];
  const rows = tableRows(outcomes, ({ one, many }) => [one.toFixed(1), many.toFixed(1), (one / many).toFixed(2)]);
  printReport(markdownTable(header, rows), [
    `Data: ${description}. Runs: ${runs}, after ${WARM_UPS} warm-ups. Times are medians.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
    ...faultNotes(outcomes),
  ]);
  return allPassed(outcomes, names);
}
