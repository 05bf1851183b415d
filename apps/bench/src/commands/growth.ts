import type { Command, Options } from "../command.js";
import { EngineProcess, LITTLE_MEMORY, withEngines } from "../engines/engine-process.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { median } from "../statistics.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";
import { allPassed, faultNotes, measureEach, runChecked, tableRows } from "../yardstick/trial.js";

const TIMES = 10;

interface Times {
  readonly plentyMs: number;
  readonly littleMs: number;
  readonly grownMs: number;
}

export const growth: Command = {
  summary: `Each query with little memory, and on ${TIMES} times the rows`,
  usualNames: ["*"],
  options: ["rows", "runs", "threads", "data"],
  run: runGrowth,
};

async function runGrowth(options: Options): Promise<boolean> {
  const { names, rows, runs, threads } = options;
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
      const grownReference = await askReference(largePeer!, query.sql);
      const rounds: Times[] = [];
      // The sizes take turns, so that a slow spell of the machine falls on all alike.
      while (rounds.length < 1 + runs) {
        rounds.push({
          plentyMs: (await runChecked(plenty, query, reference)).milliseconds,
          littleMs: (await runChecked(little, query, reference)).milliseconds,
          grownMs: (await runChecked(grown, query, grownReference)).milliseconds,
        });
      }
      const warm = (time: keyof Times): number => median(rounds.slice(1).map((round) => round[time]));
      const firstMs = rounds[0]!.grownMs;
      return { plentyMs: warm("plentyMs"), littleMs: warm("littleMs"), grownMs: warm("grownMs"), firstMs };
    }),
  );

  const header = ["Query", "Usual (ms)", "Little memory (ms)", `${TIMES} times the rows (ms)`, "Growth", "First run"];
  const table = tableRows(outcomes, ({ plentyMs, littleMs, grownMs, firstMs }) => [
    ...[plentyMs, littleMs, grownMs].map((ms) => ms.toFixed(0)),
    ...[grownMs, firstMs].map((ms) => (ms / plentyMs).toFixed(1)),
  ]);
  printReport(markdownTable(header, table), [
    `Data: ${usual.description} and ${large.description}. Threads: ${threads}. Medians of ${runs} warm runs.`,
    "First run: the growth of the first run on the larger data, against the same warm one on the usual.",
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
    ...faultNotes(outcomes),
  ]);
  return allPassed(outcomes, names);
}
