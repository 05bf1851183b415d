import { afterAll, expect, test } from "vitest";
import { connect } from "./index.js";

const db = await connect({ threads: 2 });
afterAll(() => db.close());

test("a nested parameter is given as a value or as text", async () => {
  const params = { a: [1, null], m: new Map([["k", [2]]]), t: "(1,['it\\'s'])" };
  const sql = "SELECT {a:Array(Nullable(UInt8))}, {m:Map(String, Array(Int8))}, {t:Tuple(UInt8, Array(String))}";
  expect(await db.query(sql, { params }).text()).toBe("[1,NULL]\t{'k':[2]}\t(1,['it\\'s'])\n");
  const inList = db.query("SELECT number FROM numbers(9) WHERE number IN {a:Array(UInt8)}", { params: { a: [2, 7] } });
  expect(await inList.text()).toBe("2\n7\n");
});

test.each([["[1,"], ["['a']"], [[300]], [5]])("%j is no Array(UInt8)", async (a) => {
  const result = db.query("SELECT {a:Array(UInt8)}", { params: { a } }).text();
  await expect(result).rejects.toMatchObject({ code: "BAD_QUERY_PARAMETER" });
});

test("EXPLAIN writes a lambda with what it captured", async () => {
  const plan = await db
    .query("EXPLAIN SELECT arrayMap(x -> arrayMap(y -> x * y + number, [3]), [1, 2]) FROM numbers(3)")
    .text();
  expect(plan).toContain("arrayMap(x1 -> arrayMap(x2 -> x1 * x2 + number, [3]), [1, 2])");
});

test("a search of a long array that all rows share can be stopped", async () => {
  const sql = "SELECT sum(indexOf(range(3000000), number + 3000000)) FROM numbers(1000000)";
  const result = db.query(sql, { settings: { max_execution_time: 0.2 } }).text();
  await expect(result).rejects.toMatchObject({ code: "TIMEOUT_EXCEEDED" });
});

test("a lambda may call a user's function, or be one", async () => {
  await db.defineFunction("twice", { args: ["Int32"], returns: "Int32", fn: (x) => 2 * x });
  const sql =
    "SELECT arrayMap(x -> twice(x) + twice(number), [1, 2]), arraySum(twice, range(number)) FROM numbers(2, 2)";
  expect(await db.query(sql).text()).toBe("[6,8]\t2\n[8,10]\t6\n");
});
