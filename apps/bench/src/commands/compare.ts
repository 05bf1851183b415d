import type { Command, Options } from "../command.js";
import { Comparison } from "../compare/comparison.js";
import { Contender } from "../compare/contender.js";
import { VERDICTS, type Verdict } from "../compare/judge.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { installPeers } from "../engines/peers.js";
import { APP_FOLDER } from "../folders.js";
import { markdownTable, millraceVersion, printReport, progress } from "../report.js";

const THREADS = 3;
const PATIENCE_MS = 30_000;
const QUERIES_BETWEEN_NOTICES = 1000;

export const compare: Command = {
  summary: "Not a time: random queries over random tables, whose types and rows must be ClickHouse's",
  usualNames: [],
  options: ["queries", "seed", "first"],
  run: runCompare,
};

async function runCompare({ queries, seed, first }: Options): Promise<boolean> {
  await installPeers();
  const millrace = new EngineProcess("Millrace", THREADS, APP_FOLDER, { patienceMs: PATIENCE_MS });
  const clickhouse = new EngineProcess("ClickHouse", 1, APP_FOLDER, { patienceMs: PATIENCE_MS });
  const comparison = new Comparison(new Contender(millrace), new Contender(clickhouse), seed);
  const [version, start] = [millraceVersion(), performance.now()];
  const verdicts: Verdict[] = [];
  await withEngines([millrace, clickhouse], async () => {
    for (let number = first; number < first + queries; number++) {
      const verdict = await comparison.run(number);
      if (verdict.proof) console.log(`-- Query ${number}. ${verdict.cause}\n${verdict.proof}\n`);
      if (verdicts.push(verdict) % QUERIES_BETWEEN_NOTICES === 0)
        progress(`${verdicts.length} of ${queries}: ${summary(verdicts)}`);
    }
  });
  const seconds = Math.round((performance.now() - start) / 1000);
  printReport(markdownTable(["Outcome", "Queries"], tally(verdicts)), [
    `Seed ${seed}, queries ${first} to ${first + queries - 1}, in ${seconds} s. Millrace ${version}.`,
  ]);
  return verdicts.every(({ kind }) => kind !== "different");
}

function summary(verdicts: readonly Verdict[]): string {
  return Object.keys(VERDICTS)
    .map((kind) => `${verdicts.filter((verdict) => verdict.kind === kind).length} ${kind}`)
    .join(", ");
}

/** A row for each kind of verdict, and under it one for each cause. */
function tally(verdicts: readonly Verdict[]): string[][] {
  return Object.entries(VERDICTS).flatMap(([kind, title]) => {
    const causes = verdicts.filter((verdict) => verdict.kind === kind).map(({ cause }) => cause);
    const named = [...new Set(causes)].filter((cause) => cause !== undefined).sort();
    const rows = named.map((cause) => [`- ${cause}`, String(causes.filter((other) => other === cause).length)]);
    return [[title, String(causes.length)], ...rows];
  });
}
