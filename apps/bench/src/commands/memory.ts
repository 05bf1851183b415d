import { statSync } from "node:fs";
import { join } from "node:path";
import type { Command, Options } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { CACHE_FOLDER, withScratchFolder } from "../folders.js";
import { describeMachine, markdownTable, mebibytes, millraceVersion, printReport, progress } from "../report.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData, repeatRows } from "../yardstick/data.js";
import { filesNamedIn, loadQueries, type Query } from "../yardstick/queries.js";
import { allPassed, faultNotes, measureEach, runChecked, tableRows } from "../yardstick/trial.js";

const CSV_FILE = "events.csv";
const GROWTH = 10;

export const memory: Command = {
  summary: `Millrace's peak resident memory on the CSV file and on one ${GROWTH} times its size`,
  usualNames: ["csv-filter"],
  options: ["rows", "threads", "data"],
  run: runMemory,
};

async function runMemory(options: Options): Promise<boolean> {
  const { names, threads } = options;
  const queries = loadQueries(names);
  const data = await prepareData(queries, options);
  const notes = [`Peak resident memory of a fresh process. Data: ${data.description}. Threads: ${threads}.`];

  // Not in the system's temporary folder, which may itself be memory.
  const outcomes = await withScratchFolder(join(CACHE_FOLDER, "larger-"), async (largerFolder) => {
    if (queries.some(readsOnlyCsv)) {
      const [usual, larger] = [join(data.folder, CSV_FILE), join(largerFolder, CSV_FILE)];
      progress(`Writing ${CSV_FILE} ${GROWTH} times over`);
      await repeatRows(usual, larger, GROWTH);
      notes.push(`The CSV files hold ${mebibytes(statSync(usual).size)} and ${mebibytes(statSync(larger).size)} MiB.`);
    }
    return measureEach(queries, async (query) => ({
      usual: await peakBytes(query, threads, data.folder),
      larger: readsOnlyCsv(query) ? await peakBytes(query, threads, largerFolder) : undefined,
    }));
  });

  const header = ["Query", "Usual file (MiB)", `CSV × ${GROWTH} (MiB)`, "Growth"];
  const rows = tableRows(outcomes, ({ usual, larger }) =>
    larger === undefined ? [mebibytes(usual)] : [mebibytes(usual), mebibytes(larger), (larger / usual).toFixed(2)],
  );
  notes.push(`Millrace ${millraceVersion()} on ${describeMachine()}.`, ...faultNotes(outcomes));
  printReport(markdownTable(header, rows), notes);
  return allPassed(outcomes, names);
}

function readsOnlyCsv({ sql }: Query): boolean {
  const files = filesNamedIn(sql);
  return files.length === 1 && files[0] === CSV_FILE;
}

/** ClickHouse reads the same file, so an answer that does not grow with it as it should is caught for any query. */
async function peakBytes(query: Query, threads: number, folder: string): Promise<number> {
  const clickhouse = new EngineProcess("ClickHouse", threads, folder);
  const millrace = new EngineProcess("Millrace", threads, folder);
  const reference = await withEngines([clickhouse], () => askReference(clickhouse, query.sql));
  const answer = await withEngines([millrace], () => runChecked(millrace, query, reference));
  return answer.peakResidentBytes;
}
