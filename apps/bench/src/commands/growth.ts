import type { Command, Options } from "../command.js";
import { EngineProcess, LITTLE_MEMORY, withEngines } from "../engines/engine-process.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";
import { allPassed, faultNotes, measureEach, runChecked, tableRows } from "../yardstick/trial.js";

const TIMES = 10;

export const growth: Command = {
  summary: `Each query with little memory, and on ${TIMES} times the rows`,
  usualNames: ["*"],
  options: ["rows", "threads", "data"],
  run: runGrowth,
};

async function runGrowth(options: Options): Promise<boolean> {
  const { names, rows, threads } = options;
  const queries = loadQueries(names);
  const usual = await prepareData(queries, options);
  const large = await prepareData(queries, { ...options, rows: TIMES * rows, data: undefined });
  const [usualPeer, largePeer] = [usual, large].map(({ folder }) => new EngineProcess("ClickHouse", threads, folder));
  const plenty = new EngineProcess("Millrace", threads, usual.folder);
  const little = new EngineProcess("Millrace", threads, usual.folder, { memoryBytes: LITTLE_MEMORY });
  const grown = new EngineProcess("Millrace", threads, large.folder);

  const outcomes = await withEngines([usualPeer!, largePeer!, plenty, little, grown], () =>
    measureEach(queries, async (query) => {
      const reference = await askReference(usualPeer!, query.sql);
      await runChecked(plenty, query, reference);
      return {
        plentyMs: (await runChecked(plenty, query, reference)).milliseconds,
        littleMs: (await runChecked(little, query, reference)).milliseconds,
        grownMs: (await runChecked(grown, query, await askReference(largePeer!, query.sql))).milliseconds,
      };
    }),
  );

  const header = ["Query", "Usual (ms)", "Little memory (ms)", `${TIMES} times the rows (ms)`, "Growth"];
  const table = tableRows(outcomes, ({ plentyMs, littleMs, grownMs }) => [
    ...[plentyMs, littleMs, grownMs].map((ms) => ms.toFixed(0)),
    (grownMs / plentyMs).toFixed(1),
  ]);
  printReport(markdownTable(header, table), [
    `Data: ${usual.description} and ${large.description}. Threads: ${threads}. One run each; only the usual one is warm.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
    ...faultNotes(outcomes),
  ]);
  return allPassed(outcomes, names);
}
