import { expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const LITTLE = { settings: { max_memory_usage: 8 << 20 } };
const ROWS = 900_000;

// The first table finds no repeats, so the rows after it are not looked up.
test.each([
  ["every key comes again much later", "number % 300000", 300_000, 3],
  ["the later rows have one key", "least(number, 200000)", 200_001, 700_000],
  ["the later rows have few keys", "if(number < 200000, number, number % 1000)", 200_000, 701],
  ["every tenth row has one key", "if(number % 10 = 0, 0, number)", 810_001, 90_000],
  ["every tenth row is NULL", "if(number % 10 = 0, NULL, number)", 810_001, 90_000],
  ["the keys are long", "concat('a string that is not short, ', toString(number % 450000))", 450_000, 2],
])("groups are whole when %s", async (_, key, groups, largest) => {
  const sql = `SELECT count(), max(c), sum(s), countIf(first != least OR last != greatest) FROM (
    SELECT count() c, sum(number) s, any(number) first, anyLast(number) last, min(number) least, max(number) greatest
    FROM numbers(${ROWS}) GROUP BY ${key}) SETTINGS max_threads = 1`;
  const expected = `${groups}\t${largest}\t${(ROWS * (ROWS - 1)) / 2}\t0\n`;
  expect(await engine.text(sql)).toBe(expected);
  expect(await engine.text(sql, LITTLE)).toBe(expected);
});
