// Queries of every kind whose answers follow from their sizes, so that checking them needs no second engine.
import { join } from "node:path";
import type { Database, QueryOptions } from "@millrace/engine";

export interface Job {
  /** A script. The answer is all that its statements give. */
  readonly sql: string;
  readonly answer: string;
  readonly options?: QueryOptions;
  /** Undoes the script, however far it got. */
  readonly cleanUp?: string;
}

export interface Given {
  readonly rows: number;
  /** Goes into an expression, so that the query needs code that no earlier one compiled. */
  readonly salt: number;
  /** No other job has it. */
  readonly table: string;
  readonly folder: string;
}

const FILE_ROWS = 1000;
const FILES = ["rows.csv", "rows.csv.gz", "rows.jsonl", "rows.parquet"];
const SPILLING_ROWS = 120_000;
const LITTLE_MEMORY: QueryOptions = { settings: { max_memory_usage: 8 << 20 } };

const text = (key: string): string => `concat('a string that is not short, ', toString(${key}))`;
const sumBelow = (count: number): number => (count * (count - 1)) / 2;
const row = (...values: number[]): string => `${values.join("\t")}\n`;
const quoted = (folder: string, file: string): string => `'${join(folder, file).replace(/['\\]/g, "\\$&")}'`;

type Kind = (given: Given) => Job;

const IN_MEMORY = {
  group: ({ rows, salt }) => ({
    sql: `SELECT count(), sum(c) FROM (SELECT count() c, max(s) FROM (SELECT number, ${text("number")} s FROM numbers_mt(${rows})) GROUP BY s, number + ${salt})`,
    answer: row(rows, rows),
  }),
  sort: ({ rows, salt }) => ({
    sql: `SELECT number, length(s) > 0 FROM (SELECT number, [${text("number")}] s FROM numbers_mt(${rows}) ORDER BY number + ${salt} DESC, s) LIMIT 1 OFFSET ${rows - 1}`,
    answer: row(0, 1),
  }),
  join: ({ rows, salt }) => ({
    sql: `SELECT count(), sum(b) FROM (SELECT ${text("number")} k FROM numbers_mt(${rows})) l FULL JOIN (SELECT ${text("number")} k, number + ${salt} b FROM numbers_mt(${rows})) r USING k`,
    answer: row(rows, sumBelow(rows) + rows * salt),
  }),
  window: ({ rows, salt }) => ({
    sql: `SELECT sum(n), countIf(p = s) FROM (SELECT ${text("number")} s, count() OVER (PARTITION BY number + ${salt}) n, max(s) OVER (ORDER BY number ROWS CURRENT ROW) p FROM numbers_mt(${rows}))`,
    answer: row(rows, rows),
  }),
  "limit-by": ({ rows }) => ({
    sql: `SELECT sum(number) FROM (SELECT number FROM numbers(${rows + 10}) LIMIT 1 BY toString(number % ${rows}))`,
    answer: row(sumBelow(rows)),
  }),
} satisfies Record<string, Kind>;

const spilling =
  (kind: Kind): Kind =>
  (given) => ({ ...kind({ ...given, rows: SPILLING_ROWS }), options: LITTLE_MEMORY });

const reading =
  (file: string): Kind =>
  ({ folder, salt }) => ({
    sql: `SELECT uniqExact(s), sum(n + ${salt}) FROM ${quoted(folder, file)}`,
    answer: row(FILE_ROWS, sumBelow(FILE_ROWS) + FILE_ROWS * salt),
  });

const inserting =
  (engine: string): Kind =>
  ({ rows, table }) => ({
    sql: `CREATE TABLE ${table} (n UInt64, s String) ENGINE = ${engine};
      INSERT INTO ${table} SELECT number, ${text("number")} FROM numbers_mt(${rows});
      INSERT INTO ${table} VALUES (0, '');
      SELECT uniqExact(s), sum(n) FROM ${table}`,
    answer: row(rows + 1, sumBelow(rows)),
    cleanUp: `DROP TABLE IF EXISTS ${table}`,
  });

export const KINDS: Readonly<Record<string, Kind>> = {
  constant: ({ salt }) => ({ sql: `SELECT ${salt} + number FROM numbers(1)`, answer: row(salt) }),
  stream: ({ rows }) => ({
    sql: `SELECT number FROM numbers(${rows}) WHERE number % 100 = 0 SETTINGS max_block_size = 1000`,
    answer: Array.from({ length: Math.ceil(rows / 100) }, (_, i) => row(100 * i)).join(""),
  }),
  subquery: ({ rows }) => ({
    sql: `SELECT count() FROM numbers_mt(${2 * rows}) WHERE number IN (SELECT number FROM numbers_mt(${rows})) AND number < (SELECT count() FROM numbers_mt(${rows}))`,
    answer: row(rows),
  }),
  ...IN_MEMORY,
  ...Object.fromEntries(FILES.map((file) => [`read-${file}`, reading(file)])),
  "insert-memory": inserting("Memory"),
  "insert-merge-tree": inserting("MergeTree ORDER BY s"),
  ...Object.fromEntries(Object.entries(IN_MEMORY).map(([name, kind]) => [`spill-${name}`, spilling(kind)])),
};

/** Writes the files that the jobs read. */
export async function prepareFolder(db: Database, folder: string): Promise<void> {
  for (const file of FILES) {
    const format = file.includes(".csv") ? "FORMAT CSVWithNames" : "";
    await db.exec(
      `SELECT number n, ${text("number")} s FROM numbers(${FILE_ROWS}) INTO OUTFILE ${quoted(folder, file)} ${format}`,
    );
  }
}

export async function answerOf(db: Database, { sql, options }: Job, signal?: AbortSignal): Promise<string> {
  let answer = "";
  for (const result of db.script(sql, { ...options, signal })) answer += await result.text();
  return answer;
}
