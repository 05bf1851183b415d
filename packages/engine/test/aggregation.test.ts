import { expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 3 });
const small = await CheckedEngine.open({ threads: 2, memoryLimit: 32 * 2 ** 20 });

const KEY = "concat('a key of some length ', toString(number % 300000))";

test("string keys that every thread sees are merged", async () => {
  const groups = `SELECT ${KEY} AS k, count() AS n, sum(number) AS s FROM numbers_mt(1200000) GROUP BY k`;
  expect(await engine.text(`SELECT count(), min(n), max(n), sum(s), max(k) FROM (${groups})`)).toBe(
    "300000\t4\t4\t719999400000\ta key of some length 99999\n",
  );
});

test("count(DISTINCT) counts a value once across threads", async () => {
  expect(await engine.text(`SELECT count(DISTINCT ${KEY}) FROM numbers_mt(900000)`)).toBe("300000\n");
  const sql = "SELECT number % 2 AS k, count(DISTINCT number % 1001) FROM numbers_mt(900000) GROUP BY k ORDER BY k";
  expect(await engine.text(sql)).toBe("0\t1001\n1\t1001\n");
});

const countGroups = (groups) =>
  `SELECT count(), sum(n) FROM (SELECT number * 7919 % ${groups} AS k, count() AS n FROM numbers_mt(10000000) GROUP BY k)`;

test("memory follows the number of groups, not of rows", async () => {
  // Too many for one table, and their runs would take 240 MB uncompacted. Each thread may hold four times the groups.
  expect(await small.text(countGroups(60_000))).toBe("60000\t10000000\n");
});

test("more groups than fit in the heap are all counted", async () => {
  expect(await small.text(countGroups(10_000_000))).toBe("10000000\t10000000\n");
});

test("states that grow survive compaction", async () => {
  const lists =
    "SELECT groupArray(toUInt16(number % 10)) AS a, medianExact(number % 7) AS m FROM numbers_mt(700000) GROUP BY number % 1000";
  expect(await small.text(`SELECT sum(length(a)), sum(a[700]), sum(m) FROM (${lists})`)).toBe("700000\t4500\t3000\n");
});

test("quantile and groupArraySorted need little memory, however many the rows", async () => {
  const sql =
    "SELECT round(quantile(0.9)(x) / 1000003, 1), groupArraySorted(2)(x) FROM (SELECT number * 7919 % 1000003 AS x FROM numbers_mt(8000000))";
  expect(await small.text(sql)).toBe("0.9\t[0,0]\n");
});
