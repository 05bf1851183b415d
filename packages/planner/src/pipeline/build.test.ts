import { parseType } from "@millrace/chunk";
import { expect, test } from "vitest";
import { plan, run } from "../../../../test-support/planning.js";

async function planned(sql, options = {}) {
  const requests = [];
  const query = await plan(sql, { ...options, requests });
  return { ...query, request: requests[0], names: query.pipe.processors.map(({ name }) => name) };
}

test.each([
  ["SELECT -number FROM numbers(1e6) WHERE number > 1", { asks: true, merges: false, isSequenced: true }],
  ["SELECT * FROM numbers(1e6) WHERE number > 1 LIMIT 1", { asks: true, merges: true, isSequenced: false }],
  ["SELECT * FROM numbers(1e6) ORDER BY number LIMIT 1", { asks: false, merges: false, isSequenced: false }],
  ["SELECT sum(number) FROM (SELECT * FROM numbers(1e6))", { asks: false, merges: false, isSequenced: false }],
  ["SELECT sum(number) FROM (SELECT * FROM numbers(1e6) OFFSET 1)", { asks: true, merges: true, isSequenced: false }],
])("order in %s", async (sql, expected) => {
  const { request, names, isSequenced } = await planned(sql);
  expect({ asks: request.isSequenced, merges: names.includes("OrderedMerge"), isSequenced }).toEqual(expected);
});

test("an aggregate sees a sorted subquery in its order", async () => {
  const sql = "SELECT any(number), anyLast(number) FROM (SELECT number FROM numbers(100) ORDER BY number DESC)";
  expect(await run(sql, { settings: { max_threads: 4, max_block_size: 3 } })).toEqual([[99, 0]]);
});

test.each([
  ["LIMIT 65408", { streams: 1, maxBlockRows: 65408, limit: 65408 }],
  ["LIMIT 65400, 9", { streams: 2, maxBlockRows: 65409, limit: 65409 }],
  ["LIMIT 0", { streams: 2, maxBlockRows: 65409, limit: undefined }],
  ["LIMIT 18446744073709551615, 1", { streams: 2, maxBlockRows: 65409, limit: undefined }],
  ["WHERE number > 0 LIMIT 1", { streams: 2, maxBlockRows: 65409, limit: undefined }],
])("the read under %s", async (clause, expected) => {
  const { request, pipe } = await planned(`SELECT number FROM numbers(1e6) ${clause}`);
  expect(request).toMatchObject(expected);
  expect(pipe.threads).toBe(expected.streams);
});

test("a Filter passes on only the columns that are used after it", async () => {
  const { pipe } = await plan("SELECT city FROM sales WHERE amount > 5");
  const filter = pipe.processors.find(({ name }) => name === "FilterTransform");
  const namesOf = ([header]) => header.map(({ name }) => name);
  expect([namesOf(filter.inputs), namesOf(filter.outputs)]).toEqual([["city", "amount"], ["city"]]);
});

test.each([
  ["SELECT city, count() FROM sales GROUP BY city ORDER BY city", true],
  ["EXPLAIN SELECT * FROM numbers(1e9)", true],
  ["SELECT count() FROM numbers(1e6)", false],
  ["SELECT repeat(city, 10000) FROM sales", false],
  ["SELECT id FROM sales WHERE f(id) > 1", false],
  ["SELECT sum(f(id)) FROM sales", false],
])("whether %s is small", async (sql, isSmall) => {
  const type = parseType("UInt32");
  const userFunctions = [{ name: "f", args: [type], returns: type, per: "row", code: { source: "(x) => x" } }];
  expect(await plan(sql, { userFunctions })).toMatchObject({ isSmall });
});

test("a plan over few rows is not small if its expressions are long", async () => {
  const terms = Array.from({ length: 300 }, (_, i) => `intDiv(${i}, number)`);
  expect(await plan(`SELECT ${terms.slice(0, 10)} FROM numbers(1)`)).toMatchObject({ isSmall: true });
  expect(await plan(`SELECT ${terms} FROM numbers(1)`)).toMatchObject({ isSmall: false });
});
