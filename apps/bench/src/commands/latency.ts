import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Database, MillraceError } from "@millrace/engine";
import type { Command, Options } from "../command.js";
import { compare } from "../pipeline/compare.js";
import { describeMachine, markdownTable, millraceVersion, printReport } from "../report.js";
import { median } from "../statistics.js";

export const latency: Command = {
  summary: "How soon a cancel takes effect, how long the event loop stalls, and a short query beside a long one",
  usualNames: [],
  options: ["runs", "threads"],
  run: runLatency,
};

const ENDLESS = "system.numbers_mt";
const LONG_QUERIES = {
  Filter: `SELECT count() FROM ${ENDLESS} WHERE number % 7 = 3`,
  "Many groups": `SELECT toString(number) AS k, count() FROM ${ENDLESS} GROUP BY k`,
  "Merge of groups": "SELECT count() FROM (SELECT number FROM numbers_mt(20000000) GROUP BY number)",
  Sort: `SELECT number FROM ${ENDLESS} ORDER BY number * 11400714819323198485`,
  "Regular expression": `SELECT max(replaceRegexpAll(toString(number), '(\\\\d)(\\\\d)', '\\\\2\\\\1')) FROM ${ENDLESS}`,
  "Endless user function": "SELECT spin(number) FROM numbers(1)",
};
const IDLE_WINDOW_MS = 100;

/** Starts a query, and returns the way to end it. */
type Starter = () => Promise<() => Promise<unknown>>;

function bySignal(db: Database, sql: string): Starter {
  return async () => {
    const controller = new AbortController();
    const outcome = db
      .query(sql, { signal: controller.signal })
      .text()
      .then(
        () => new Error(`The query ended before it was cancelled: ${sql}`),
        (error) => (error instanceof MillraceError && error.code === "QUERY_WAS_CANCELLED" ? undefined : error),
      );
    await sleep(100 + 200 * Math.random());
    return async () => {
      controller.abort();
      const fault = await outcome;
      if (fault) throw fault;
    };
  };
}

function byLeavingLoop(db: Database): Starter {
  return async () => {
    const batches = db.query(`SELECT number, toString(number) FROM ${ENDLESS}`).batches();
    for (const end = performance.now() + 200; performance.now() < end; ) await batches.next();
    return () => batches.return();
  };
}

async function measure(name: string, start: Starter, runs: number): Promise<string[]> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  const times: number[] = [];
  let busiest = 0;
  delays.enable();
  for (let run = 0; run < runs; run++) {
    const stop = await start();
    const from = performance.now();
    await stop();
    times.push(performance.now() - from);
    const before = process.cpuUsage();
    await sleep(IDLE_WINDOW_MS);
    const { user, system } = process.cpuUsage(before);
    busiest = Math.max(busiest, (user + system) / 1000);
  }
  delays.disable();
  return [name, ...[median(times), Math.max(...times), busiest, delays.max / 1e6].map((ms) => ms.toFixed(1))];
}

async function runLatency({ runs, threads }: Options): Promise<boolean> {
  const db = await connect({ threads });
  const spin = (): never => {
    for (;;);
  };
  await db.defineFunction("spin", { args: ["UInt64"], returns: "UInt8", fn: spin });

  const short = { short: () => db.query("SELECT sum(number) FROM numbers_mt(1000000)").text() };
  const alone = (await compare(short, runs))("short");
  const stopLong = await bySignal(db, LONG_QUERIES.Filter)();
  const beside = (await compare(short, runs))("short");
  await stopLong();

  const rows = [await measure("Leaving a loop", byLeavingLoop(db), runs)];
  for (const [name, sql] of Object.entries(LONG_QUERIES)) rows.push(await measure(name, bySignal(db, sql), runs));
  await db.close();

  const header = [
    "Work",
    "Cancel, median (ms)",
    "Worst (ms)",
    `CPU in the next ${IDLE_WINDOW_MS} ms`,
    "Longest stall (ms)",
  ];
  printReport(markdownTable(header, rows), [
    `A sum of a million rows takes ${alone.toFixed(1)} ms alone, and ${beside.toFixed(1)} ms beside an endless query.`,
    `Runs: ${runs}, on ${threads} threads, each cancelled at a random moment. A stall is of the caller's event loop.`,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
  ]);
  return true;
}
