import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { connect } from "../src/index.js";
import { CheckedEngine } from "./checked-engine.js";

const temporaryFolder = mkdtempSync(join(tmpdir(), "millrace-"));
afterAll(() => rmSync(temporaryFolder, { recursive: true }));
const engine = await CheckedEngine.open({ threads: 2, temporaryFolder });
const cannotSpill = await connect({ threads: 2, memoryLimit: 2 ** 28, temporaryFolder: join(temporaryFolder, "none") });
afterAll(() => cannotSpill.close());

const LITTLE = { settings: { max_memory_usage: 8 << 20 } };
const text = (key) => `concat('a string that is not short, ', toString(${key}))`;

/** The same answer in little memory as in plenty, where a query with nowhere to spill shows that it does spill. */
async function expectToSpill(sql) {
  await expect(cannotSpill.query(sql, LITTLE).text()).rejects.toMatchObject({ code: "CANNOT_WRITE_TO_FILE" });
  expect(await engine.text(sql, LITTLE)).toBe(await engine.text(sql));
  expect(readdirSync(temporaryFolder)).toEqual([]);
}

test.each([
  `SELECT count(), sum(c), sum(length(k)), max(m) FROM (SELECT ${text("number % 150000")} k, count() c, max(${text("number")}) m FROM numbers_mt(300000) GROUP BY k)`,
  "SELECT sum(arraySum(a)), sum(q) FROM (SELECT groupArray(number) a, quantileExact(number) q FROM numbers_mt(400000) GROUP BY number % 100003)",
  "SELECT uniqExact(number * 7), uniqExact(toString(number % 200000)) FROM numbers_mt(600000)",
  "SELECT count(), sum(c) FROM (SELECT count() c FROM numbers_mt(300000) GROUP BY ROLLUP(number % 7, number))",
  "SELECT count() FROM (SELECT DISTINCT number % 500000, [number % 2] FROM numbers_mt(600000))",
  `SELECT n, s, a FROM (SELECT nullIf(number * 7919 % 200003, 5) n, ${text("number")} s, [s, toString(n)] a FROM numbers_mt(200000) ORDER BY n DESC) LIMIT 3 OFFSET 199997`,
  "SELECT n FROM (SELECT number * 7919 % 2000003 n FROM numbers_mt(2000000) ORDER BY n) WHERE materialize(n % 400000 = 0) AND rand() >= 0",
  "SELECT count() FROM numbers_mt(600000) WHERE number NOT IN (SELECT number * 2 FROM numbers_mt(500000))",
])("%s", expectToSpill);

test.each([
  [
    "a narrow key with growing states",
    "SELECT count(), sum(m) FROM (SELECT quantileExact(number) m FROM numbers(2000000) GROUP BY number % 200)",
  ],
  [
    "two narrow keys, one Nullable",
    "SELECT count(), sum(arraySum(a)) FROM (SELECT groupArray(number) a FROM numbers(2000000) GROUP BY toUInt8(number), nullIf(number % 7, 3))",
  ],
  [
    "many aggregates",
    `SELECT sum(${Array.from({ length: 90 }, (_, i) => `a${i}`).join(" + ")}) FROM (SELECT ${Array.from({ length: 90 }, (_, i) => `avg(number + ${i}) a${i}`)} FROM numbers(20000) GROUP BY number)`,
  ],
])("%s", (_, sql) => expectToSpill(sql));

describe("a join", () => {
  const sides = (leftKey, rightKey) => [
    `(SELECT ${leftKey} AS k, number AS a, [number] AS list FROM numbers_mt(130000)) l`,
    `(SELECT ${rightKey} AS k, number + 1 AS b, ${text("number")} AS s FROM numbers_mt(120000)) r`,
  ];
  const SPREAD = sides("nullIf(number * 2, 6)", "number * 3 % 300000");
  // One key has more right rows than fit.
  const HOT = sides("number", "if(number % 10 = 0, number, 7)");
  const FEW = sides("number % 3", "number % 2");
  const settings = "SETTINGS disabled_optimizer_rules = 'choose-build-side'";

  test.each([
    ["JOIN", SPREAD, ""],
    ["FULL JOIN", SPREAD, ""],
    ["LEFT ANTI JOIN", SPREAD, "AND a < b"],
    ["ASOF LEFT JOIN", SPREAD, "AND a >= b"],
    ["ASOF JOIN", FEW, "AND a >= b"],
    ["ASOF LEFT JOIN", FEW, "AND a > b"],
    ["ASOF JOIN", FEW, "AND a < b"],
    ["ASOF LEFT JOIN", FEW, "AND a <= b"],
    ["FULL JOIN", HOT, ""],
    ["LEFT JOIN", HOT, "AND a + b = 100009"],
    ["LEFT ANTI JOIN", HOT, ""],
  ])("%s %#", (kind, [left, right], residual) =>
    expectToSpill(
      `SELECT count(), sum(a), sum(b), sum(length(s)), sum(list[1]) FROM ${left} ${kind} ${right} ON l.k = r.k ${residual} ${settings}`,
    ),
  );

  test("gives each left row once if it is a semi join", () =>
    expectToSpill(`SELECT count(), sum(a), max(length(s)) > 0 FROM ${HOT[0]} LEFT SEMI JOIN ${HOT[1]} ON l.k = r.k`));

  test("gives one pair for each key if it is an inner ANY join", () => {
    const [left, right] = sides("number % 50000", "if(number % 10 = 0, number, 7)");
    return expectToSpill(
      `SELECT count(), sum(l.k), max(length(s)) > 0 FROM ${left} ANY JOIN ${right} ON l.k = r.k ${settings}`,
    );
  });

  test("ends early under a LIMIT", () =>
    expectToSpill(
      `SELECT count() FROM (SELECT s FROM ${SPREAD[0]} JOIN ${SPREAD[1]} ON l.k = r.k LIMIT 5) WHERE s != ''`,
    ));
});

test("what cannot fit names its step and its limit, and harms no other query", async () => {
  const sql = "SELECT length(groupArray(number)) FROM system.numbers_mt";
  const failure = await engine.failure(sql, LITTLE);
  expect(failure.code).toBe("MEMORY_LIMIT_EXCEEDED");
  // On two threads, either may be the first to ask for what is not left.
  expect(failure.message).toMatch(/of 8\.00 MiB.*While executing (Aggregat|Numbers)/s);
  const onOneThread = await engine.failure(`${sql} SETTINGS max_threads = 1`, LITTLE);
  expect(onOneThread.message).toMatch(/of 8\.00 MiB.*Aggregat/s);
  expect(await engine.text("SELECT count() FROM numbers_mt(100000)")).toBe("100000\n");
});
