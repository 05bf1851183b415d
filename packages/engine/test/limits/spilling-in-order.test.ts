import { describe, expect, test } from "vitest";
import { CheckedEngine } from "../checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const LITTLE = { settings: { max_memory_usage: 8 << 20 } };
const text = (key) => `concat('a string that is not short, ', toString(${key}))`;
const digest = (columns, from) =>
  `SELECT count(), sum(number * length(toString(${columns}))), max(toString(${columns})) FROM (${from})`;

test.each([
  [
    "many partitions",
    "PARTITION BY number % 1009 ORDER BY number",
    "(ntile(3) OVER w, max(s) OVER w, count() OVER (PARTITION BY number % 1009))",
  ],
  [
    "one huge partition",
    "PARTITION BY number % 100 = 0 ORDER BY number",
    "(rank() OVER w, lag(s) OVER w, sum(number) OVER w)",
  ],
  ["no partitions", "ORDER BY s", "(row_number() OVER w, avg(number) OVER (w ROWS 3 PRECEDING))"],
])("a window over %s fits in little memory", async (_, window, functions) => {
  const sql = digest(
    "f",
    `SELECT number, ${text("number")} s, ${functions} f FROM numbers_mt(150000) WINDOW w AS (${window})`,
  );
  expect(await engine.text(sql, LITTLE)).toBe(await engine.text(sql));
});

describe("a partition that is cut into batches", () => {
  const rows = `(SELECT number n, intDiv(n, 7) tie, nullIf(n * 37 % 101, 3) / 7 x, ${text("n * 37 % 1001")} s FROM numbers(300))`;
  test.each([
    "row_number() OVER (ORDER BY n)",
    "(rank() OVER (ORDER BY tie), dense_rank() OVER (ORDER BY tie), dense_rank() OVER (ORDER BY tie, n))",
    "(sum(x) OVER (ORDER BY tie, n), min(s) OVER (ORDER BY tie), argMax(s, x) OVER (ORDER BY tie, n), countIf(x > 9) OVER (ORDER BY tie))",
    "(lag(s, 20) OVER (ORDER BY n), lead([x], 11, [1]) OVER (ORDER BY n), leadInFrame(n, 2) OVER (ORDER BY n), varPop(x) OVER (ORDER BY n))",
    "(groupArray(n) OVER w, first_value(x) OVER w, uniqExact(tie) OVER w, rank() OVER (ORDER BY tie))",
  ])("gives the same for %s", async (functions) => {
    const sql = `SELECT n, ${functions} FROM ${rows} WINDOW w AS (ORDER BY tie, n ROWS BETWEEN 9 PRECEDING AND 2 FOLLOWING) ORDER BY n`;
    const whole = await engine.text(sql);
    for (const max_block_size of [1, 16]) expect(await engine.text(sql, { settings: { max_block_size } })).toBe(whole);
  });
});

test.each([
  `SELECT number, [number] FROM numbers_mt(250000) LIMIT 1 BY ${text("number * 7 % 150001")}`,
  "SELECT number FROM numbers(400000) LIMIT 1, 2 BY nullIf(number % 100003, 5), [number % 100003 % 2]",
  "SELECT number FROM numbers(300000) LIMIT 1 BY if(number % 50000 = 49999, 0 * (number - 200000.), number + 1.5)",
  "SELECT DISTINCT number % 200000 FROM numbers(300000) LIMIT 1000000",
])("%s keeps its rows and their order in little memory", async (sql) => {
  const [little, plenty] = [await engine.text(sql, LITTLE), await engine.text(sql)];
  expect(little.length).toBe(plenty.length);
  expect(little === plenty).toBe(true);
});
