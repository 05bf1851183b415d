import { describe, expect, test } from "vitest";
import { CheckedEngine, temporaryFiles } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 5 });
const write = temporaryFiles();

// About 9 MB, so that a file is split between threads.
const ROWS = 120_000;
const PLAIN = "plain text ".repeat(6).trim();
const linesOf = (lineAt) => Array.from({ length: ROWS }, (_, row) => `${lineAt(row)}\n`).join("");
const csvOf = (name, lineAt) => ({ path: write(name, `id,note\n${linesOf(lineAt)}`) });

// Its second line looks like a row, to mislead a reader that starts inside it.
const MULTILINE = { csv: `"a ""b""\n7,${PLAIN}\n"`, tsv: `a "b"\\n7,${PLAIN}\\n` };

describe.each([
  ["quoted newlines", (row) => row % 3 > 0, MULTILINE],
  ["a late first quote", (row) => row > 100_000, MULTILINE],
  ["a stray quote", (row) => row === 50_000, { csv: '5" nail', tsv: '5" nail' }],
])("a file with %s", (name, isSpecial, { csv, tsv }) => {
  const params = csvOf(`${name}.csv`, (row) => `${row},${isSpecial(row) ? csv : PLAIN}`);
  const expected = linesOf((row) => `${row}\t${isSpecial(row) ? tsv : PLAIN}`).split("\n");

  test.each([1, 2, 5])("keeps its order on %i threads", async (max_threads) => {
    const text = await engine.text("SELECT * FROM file({path:String})", { params, settings: { max_threads } });
    const lines = text.split("\n");
    expect(lines.length).toBe(expected.length);
    expect(lines.find((line, row) => line !== expected[row])).toBeUndefined();
  });
});

test("the first bad line is the one reported", async () => {
  const params = csvOf("bad.csv", (row) => `${row >= 55_000 && row % 1000 === 0 ? "oops" : row},${PLAIN}`);
  const sql = "SELECT sum(id) FROM file({path:String}, CSVWithNames, 'id UInt32, note String')";
  for (const max_threads of [1, 2, 5]) {
    const { message } = await engine.failure(sql, { params, settings: { max_threads } });
    expect(message).toContain("bad.csv");
    expect(message).toMatch(/line 55,?002\b/);
  }
});

test("late text in a column of numbers runs the query again, and gives each row once", async () => {
  const params = csvOf("late.csv", (row) => `${row === 77_777 ? "A-1" : row},${PLAIN}`);
  const sql = "SELECT id FROM file({path:String})";
  expect(await engine.rows(`${sql} LIMIT 1`, { params })).toEqual([{ id: 0 }]);
  const rows = await engine.rows(sql, { params });
  expect([rows.length, rows[0], rows[77_777]]).toEqual([ROWS, { id: "0" }, { id: "A-1" }]);
});

test("a missing file is named", async () => {
  const { code, message } = await engine.failure("SELECT * FROM file('no-such-file.csv')");
  expect(code).toBe("FILE_DOESNT_EXIST");
  expect(message).toContain("no-such-file.csv");
});
