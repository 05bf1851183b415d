import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "../command.js";
import { EngineProcess, withEngines } from "../engines/engine-process.js";
import { installPeers } from "../engines/peers.js";
import { CACHE_FOLDER, withScratchFolder } from "../folders.js";
import { rowsOf, SAMPLES, type Sample } from "../interop/samples.js";
import { markdownTable, millraceVersion, printReport } from "../report.js";

const FORMATS = ["Parquet", "Arrow", "ArrowStream"];
const SAME = "same";

export const interop: Command = {
  summary: "Whether ClickHouse and DuckDB read our Parquet and Arrow, with every type, as the same values",
  usualNames: [],
  options: [],
  run: runInterop,
};

interface Engines {
  readonly millrace: EngineProcess;
  readonly clickhouse: EngineProcess;
  readonly duckdb: EngineProcess;
}

async function runInterop(): Promise<boolean> {
  await installPeers();
  const table = await withScratchFolder(join(CACHE_FOLDER, "interop-"), (folder) => {
    const engines = {
      millrace: new EngineProcess("Millrace", 1, folder),
      clickhouse: new EngineProcess("ClickHouse", 1, folder),
      duckdb: new EngineProcess("DuckDB", 1, folder),
    };
    return withEngines(Object.values(engines), async () => {
      const rows: string[][] = [];
      for (const [i, sample] of SAMPLES.entries()) {
        writeFileSync(join(folder, `t${i}.values`), rowsOf(sample));
        rows.push([sample.type, ...(await verdictsOn(sample, `t${i}`, engines))]);
      }
      return rows;
    });
  });
  printReport(markdownTable(["Type", ...FORMATS.map((format) => `ClickHouse, ${format}`), "DuckDB, Parquet"], table), [
    "Millrace reads each type's values from text and writes them. A peer compares that file with its own reading of the values.",
    "DuckDB reads Arrow only with an extension that must be downloaded.",
    `Millrace ${millraceVersion()}.`,
  ]);
  return table.every(([, ...verdicts]) => verdicts.every((verdict) => verdict === SAME));
}

async function verdictsOn(sample: Sample, name: string, { millrace, clickhouse, duckdb }: Engines): Promise<string[]> {
  const { type, inDuckDB } = sample;
  const select = `SELECT * FROM file('${name}.values', Values, 'n UInt32, x ${type.replaceAll("'", "''")}')`;
  const verdicts: string[] = [];
  for (const format of FORMATS) {
    await millrace.query(`${select} INTO OUTFILE '${name}.${format}' FORMAT ${format}`);
    const read = `SELECT n, CAST(x AS ${type}) FROM file('${name}.${format}', ${format}) ORDER BY n`;
    verdicts.push(await compare(clickhouse, read, select));
  }
  const expected = inDuckDB.map((value) => `SELECT (${value})::VARCHAR`).join(" UNION ALL ");
  const read = `SELECT x::VARCHAR FROM read_parquet('${name}.Parquet') WHERE n < ${inDuckDB.length} ORDER BY n`;
  return [...verdicts, await compare(duckdb, read, expected)];
}

async function compare(peer: EngineProcess, read: string, expected: string): Promise<string> {
  try {
    const found = (await peer.query(read)).text.split("\n");
    const wanted = (await peer.query(expected)).text.split("\n");
    const row = wanted.findIndex((line, i) => line !== found[i]);
    return row < 0 ? SAME : `${found[row]} for ${wanted[row]}`;
  } catch (error) {
    return String(error).slice(0, 200);
  }
}
