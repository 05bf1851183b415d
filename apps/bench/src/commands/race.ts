import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ratioChart } from "../chart.js";
import type { Command, Options } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { median, score } from "../statistics.js";
import { askReference } from "../yardstick/answers.js";
import { prepareData } from "../yardstick/data.js";
import { loadQueries, type Query } from "../yardstick/queries.js";
import { allPassed, alternate, faultNotes, measureEach, tableRows } from "../yardstick/trial.js";

interface Lap {
  /** Milliseconds, in the order Millrace, ClickHouse, DuckDB. */
  readonly medians: readonly number[];
  readonly times: readonly (readonly number[])[];
  /** Millrace's median over the faster peer's. */
  readonly ratio: number;
}

export const race: Command = {
  summary: "Millrace against ClickHouse and DuckDB",
  usualNames: ["*"],
  options: ["runs", "rows", "threads", "data", "json", "svg"],
  run: runRace,
};

async function runRace(options: Options): Promise<boolean> {
  const { names, runs, threads, json, svg } = options;
  const queries = loadQueries(names);
  const data = await prepareData(queries, options);
  const millrace = new EngineProcess("Millrace", threads, data.folder);
  const clickhouse = new EngineProcess("ClickHouse", threads, data.folder);
  const duckdb = new EngineProcess("DuckDB", threads, data.folder);
  const engines = [millrace, clickhouse, duckdb];

  async function lap(query: Query): Promise<Lap> {
    // Giving the reference answer is ClickHouse's warm-up.
    const reference = await askReference(clickhouse, query.sql);
    await alternate([millrace, duckdb], query, reference, 1);
    const times = await alternate(engines, query, reference, runs);
    const medians = times.map(median);
    return { medians, times, ratio: medians[0]! / Math.min(...medians.slice(1)) };
  }

  const { versions, outcomes } = await withEngines(engines, async () => ({
    versions: [millraceVersion(), await peerVersion(clickhouse), await peerVersion(duckdb)],
    outcomes: await measureEach(queries, lap),
  }));

  const laps = outcomes.flatMap((outcome) => (outcome.status === "ok" ? [outcome] : []));
  const ratios = laps.map(({ ratio }) => ratio);
  const total = score(ratios);
  const machine = describeMachine();
  const labels = engines.map(({ name }, index) => `${name} ${versions[index]}`);
  const header = ["Query", ...engines.map(({ name }) => `${name} (ms)`), "Ratio"];
  const rows = tableRows(outcomes, ({ medians, ratio }) => [...medians.map((ms) => ms.toFixed(1)), ratio.toFixed(2)]);
  printReport(markdownTable(header, rows), [
    `**Score: ${total?.toFixed(2) ?? "none"}**, covering ${ratios.length} of ${queries.length} queries. Lower is better.`,
    `Data: ${data.description}. Threads: ${threads}. Runs: ${runs}, after one warm-up. Times are medians.`,
    `Versions: ${labels.join(", ")}.`,
    `Machine: ${machine}.`,
    ...faultNotes(outcomes),
  ]);

  if (json !== undefined) {
    const setting = { machine, engines: labels, data: data.description, threads, runs };
    const result = { ...setting, score: total ?? null, covered: ratios.length, queries: outcomes };
    save(json, `${JSON.stringify(result, null, 2)}\n`);
  }
  if (svg !== undefined)
    save(svg, ratioChart("Millrace's time over that of the faster of ClickHouse and DuckDB", laps));
  return allPassed(outcomes, names);
}

function save(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function peerVersion(peer: EngineProcess): Promise<string> {
  return (await peer.query("SELECT version()")).text.trim().replace(/^v/, "");
}
