import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Command, Options } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { CACHE_FOLDER, withScratchFolder } from "../folders.js";
import { describeMachine, markdownTable, millraceVersion, printReport, progress } from "../report.js";
import { median } from "../statistics.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries } from "../yardstick/queries.js";

interface Conversion {
  readonly source: string;
  readonly extension: string;
  readonly format: string;
}

const CONVERSIONS = new Map<string, Conversion>([
  ["csv-parquet", { source: "events.csv", extension: "parquet", format: "Parquet" }],
  ["parquet-csv", { source: "events.parquet", extension: "csv", format: "CSVWithNames" }],
]);

export const convert: Command = {
  summary: "CSV to Parquet and Parquet to CSV, against DuckDB's COPY",
  usualNames: [...CONVERSIONS.keys()],
  options: ["runs", "rows", "threads", "data"],
  run: runConvert,
};

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

async function runConvert(options: Options): Promise<boolean> {
  const { names, runs } = options;
  const unknown = names.find((name) => !CONVERSIONS.has(name));
  if (unknown) throw new Error(`No conversion is called ${unknown}. There are ${convert.usualNames.join(" and ")}.`);
  const { folder, description } = await prepareData(loadQueries(["*"]), options);
  const table: string[][] = [];
  for (const name of names) {
    progress(name);
    const race = (scratch: string): Promise<string[]> => raceOn(CONVERSIONS.get(name)!, folder, scratch, options);
    table.push([name, ...(await withScratchFolder(join(CACHE_FOLDER, "convert-"), race))]);
  }
  const header = ["Conversion", "Millrace (ms)", "DuckDB (ms)", "Ratio", "Millrace (MB)", "DuckDB (MB)"];
  printReport(markdownTable(header, table), [
    `Data: ${description}. Runs: ${runs}, alternating after one warm-up. Times are medians. DuckDB checked both outputs.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
  ]);
  return true;
}

function raceOn(
  { source, extension, format }: Conversion,
  folder: string,
  scratch: string,
  options: Options,
): Promise<string[]> {
  const engines = (["Millrace", "DuckDB"] as const).map((name) => new EngineProcess(name, options.threads, folder));
  const targets = ["ours", "theirs"].map((name) => join(scratch, `${name}.${extension}`));
  const select = `SELECT * FROM ${literal(source)}`;
  const statements = [
    `${select} INTO OUTFILE ${literal(targets[0]!)} FORMAT ${format}`,
    `COPY (${select}) TO ${literal(targets[1]!)}`,
  ];
  return withEngines(engines, async () => {
    const times = engines.map((): number[] => []);
    for (let run = 0; run <= options.runs; run++) {
      for (const [i, engine] of engines.entries()) {
        rmSync(targets[i]!, { force: true });
        const { milliseconds } = await engine.query(statements[i]!);
        if (run > 0) times[i]!.push(milliseconds);
      }
    }
    await checkSameRows(engines[1]!, targets);
    const [ours, theirs] = times.map(median);
    const sizes = targets.map((path) => (statSync(path).size / 1e6).toFixed(0));
    return [ours!.toFixed(0), theirs!.toFixed(0), (ours! / theirs!).toFixed(2), ...sizes];
  });
}

/** It compares columns that both engines give the same values, whatever types they infer. */
async function checkSameRows(duckdb: EngineProcess, paths: readonly string[]): Promise<void> {
  const digest = "count(*), sum(hash(url, country, status::BIGINT, bytes::BIGINT, latency::FLOAT))";
  const digests = new Set<string>();
  for (const path of paths) digests.add((await duckdb.query(`SELECT ${digest} FROM ${literal(path)}`)).text);
  if (digests.size > 1) throw new Error("The two engines wrote different rows");
}
