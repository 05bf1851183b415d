import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect } from "../src/index.js";

const FOLDER = new URL("fixtures/sql/", import.meta.url);
const RECORD =
  /^(?:query\n(?<query>.*?)\n----\n(?<text>.*?)^\\\.\n|(?:statement|error (?<code>\w+))\n(?<other>(?:[^\n]+\n)+))/gms;

function readCases(file) {
  const content = readFileSync(new URL(file, FOLDER), "utf8");
  if (/^[^#\n]/m.test(content.replace(RECORD, ""))) throw new Error(`${file} has text outside its records`);
  return Array.from(content.matchAll(RECORD), ({ groups: { query, text = "", code, other } }) => ({
    sql: query ?? other,
    isStatement: !query && (!code || /^(CREATE|INSERT|DROP)\b/.test(other)),
    expected: code ? { code } : { text },
  }));
}

const files = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".test"));

/** Floats that are summed in another order may differ in their last digits. */
function withCloseFloats(actual, expected) {
  const wanted = expected.split(/([\t\n])/);
  const isClose = (cell, other) =>
    /^-?\d+\.\d+(e-?\d+)?$/.test(cell) && Math.abs(cell - other) <= 1e-9 * Math.abs(cell);
  return actual
    .split(/([\t\n])/)
    .map((cell, at) => (isClose(cell, wanted[at]) ? wanted[at] : cell))
    .join("");
}

/** Blocks of three rows would take too long over the large tables. */
const smallBlockFor = (sql) =>
  /numbers(_mt)?\([^)]*\d{5}|system\.numbers|\b(events|hits|grow|squares|dflt)\b/.test(sql) ? 999 : 3;

test.each(files)("%s, on one and three threads and in small blocks", async (file) => {
  const cases = readCases(file);
  await using db = await connect({ threads: 3, memoryLimit: 2 ** 29 });

  for (const { sql, isStatement, expected } of cases) {
    const runs = isStatement ? [{}] : [{ max_threads: 1 }, { max_threads: 3 }, { max_block_size: smallBlockFor(sql) }];
    for (const settings of runs) {
      const idleBytes = db.memoryUsage;
      const outcome = await db
        .query(sql, { settings })
        .text()
        .then(
          (text) => ({ text: withCloseFloats(text, expected.text ?? "") }),
          ({ code }) => ({ code }),
        );
      expect.soft(outcome, `${sql} with ${JSON.stringify(settings)}`).toEqual(expected);
      if (!isStatement) expect.soft(db.memoryUsage, `bytes in use after ${sql}`).toBe(idleBytes);
    }
  }
});
