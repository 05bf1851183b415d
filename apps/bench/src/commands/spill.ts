import type { Command, Options } from "../command.js";
import { EngineProcess, LITTLE_MEMORY, withEngines } from "../engines/engine-process.js";
import { APP_FOLDER } from "../folders.js";
import { describeMachine, markdownTable, millraceVersion, printReport, progress } from "../report.js";

const MIB = 2 ** 20;

export const spill: Command = {
  summary: `Large queries with ${LITTLE_MEMORY / MIB} MiB of heap against plenty. --rows scales them all`,
  usualNames: ["group", "sort", "join"],
  options: ["rows", "threads"],
  run: runSpill,
};

interface Case {
  readonly sql: string;
  /** Worked out by arithmetic, so that it depends on no engine. */
  readonly answer: readonly bigint[];
}

/** A prime, so that multiplying by it, modulo a count that it does not divide, shuffles the numbers below that count. */
const SHUFFLE = 2_654_435_761n;

const sumBelow = (count: bigint): bigint => (count * (count - 1n)) / 2n;

/** At the usual `--rows`, a unit is ten million. */
function casesOf(unit: bigint): Record<string, Case> {
  const shuffled = (count: bigint): string => `number * ${SHUFFLE} % ${count}`;
  const [grouped, keys, sorted, joined] = [6n * unit, 4n * unit, 10n * unit, 5n * unit];
  return {
    group: {
      sql: `SELECT count(), sum(rows), countIf(rows = 2), sum(total) FROM (
        SELECT concat('customer-', toString(${shuffled(keys)})) AS key, count() AS rows, sum(number) AS total
        FROM numbers_mt(${grouped}) GROUP BY key)`,
      answer: [keys, grouped, grouped - keys, sumBelow(grouped)],
    },
    sort: {
      // Each key must be at its own place.
      sql: `SELECT countIf(key + 1 = place), sum(number) FROM (
        SELECT key, number, row_number() OVER () AS place
        FROM (SELECT ${shuffled(sorted)} AS key, number FROM numbers_mt(${sorted}) ORDER BY key))`,
      answer: [sorted, sumBelow(sorted)],
    },
    join: {
      sql: `SELECT count(), sum(l.number), sum(r.number)
        FROM (SELECT number * 1001 AS key, number FROM numbers_mt(${joined})) AS l
        JOIN (SELECT ${shuffled(joined)} * 1001 AS key, number FROM numbers_mt(${joined})) AS r ON l.key = r.key`,
      answer: [joined, sumBelow(joined), sumBelow(joined)],
    },
  };
}

async function runSpill({ names, rows, threads }: Options): Promise<boolean> {
  const cases = casesOf(BigInt(rows));
  const table: string[][] = [];
  const faults: string[] = [];
  for (const name of names) {
    const chosen = Object.hasOwn(cases, name) ? cases[name] : undefined;
    if (!chosen) throw new Error(`There is no case ${name}. Choose from ${Object.keys(cases).join(", ")}.`);
    const run = async (memoryLimit: number | undefined): Promise<{ seconds: number; peak: string }> => {
      progress(`${name} with ${memoryLimit ? "little" : "plenty of"} memory`);
      const engine = new EngineProcess(
        "Millrace",
        threads,
        APP_FOLDER,
        memoryLimit ? { memoryBytes: memoryLimit } : {},
      );
      const { text, milliseconds, peakResidentBytes } = await withEngines([engine], () => engine.query(chosen.sql));
      if (text !== `${chosen.answer.join("\t")}\n`)
        faults.push(`${name} gave the wrong answer ${JSON.stringify(text)}.`);
      return { seconds: milliseconds / 1000, peak: (peakResidentBytes / MIB).toFixed(0) };
    };
    const [plenty, little] = [await run(undefined), await run(LITTLE_MEMORY)];
    const cells = [plenty, little].flatMap(({ seconds, peak }) => [seconds.toFixed(1), peak]);
    table.push([name, ...cells, (little.seconds / plenty.seconds).toFixed(2)]);
  }
  const header = ["Case", "Plenty (s)", "Peak (MiB)", `${LITTLE_MEMORY / MIB} MiB (s)`, "Peak (MiB)", "Ratio"];
  const method = `One run of each, in a fresh process. Threads: ${threads}.`;
  printReport(markdownTable(header, table), [
    method,
    `Millrace ${millraceVersion()} on ${describeMachine()}.`,
    ...faults,
  ]);
  return faults.length === 0;
}
