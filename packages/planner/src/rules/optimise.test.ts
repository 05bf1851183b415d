import { parseType } from "@millrace/chunk";
import { expect, test } from "vitest";
import { withRules } from "../../../../test-support/planning.js";
import { limitBeforeExpression } from "./limit-before-expression.js";
import { mergeExpressions } from "./merge-expressions.js";
import { RULES } from "./optimise.js";
import { pruneColumns } from "./prune-columns.js";
import { pushLimitDown } from "./push-limit-down.js";

const UINT32 = parseType("UInt32");
const userFunctions = [{ name: "f", args: [UINT32], returns: UINT32, per: "row", code: { source: "(x) => x" } }];
const pretty = async (rule, sql) => (await withRules([rule], sql)).text;
const legacy = async (rule, sql) =>
  (await withRules([rule], sql, { userFunctions, settings: { explain_query_plan_default: "legacy" } })).text;

test("prune-columns drops unused aggregates and what only they read", async () => {
  const sql = "SELECT n FROM (SELECT city, sum(amount), count() n FROM sales GROUP BY city)";
  expect(await pretty(pruneColumns, sql)).toBe(`
Output: count()

Aggregating
│  Keys: city
│  Aggregates: count()
└──ReadFromMemory (sales)
      Output: city`);
});

test("prune-columns reads no column to count rows", async () => {
  expect(await pretty(pruneColumns, "SELECT count() FROM (SELECT * FROM sales)")).toMatch(/ReadFromMemory \(sales\)$/);
});

test("limit-before-expression passes every Expression, and stops at a Filter", async () => {
  expect(await legacy(limitBeforeExpression, "SELECT -a FROM (SELECT id a FROM sales WHERE id > 1) LIMIT 1")).toBe(`
Expression (Project names)
  Expression (Projection)
    Expression (Project names)
      Expression (Projection)
        Limit (preliminary LIMIT)
          Filter (WHERE)
            ReadFromMemory (sales)`);
});

test.each(["SELECT -id FROM sales OFFSET 1", "SELECT f(id) FROM sales LIMIT 1, 1"])(
  "limit-before-expression leaves %s",
  async (sql) => {
    expect(await legacy(limitBeforeExpression, sql)).toMatch(/Expression \(Projection\)\n +ReadFromMemory/);
  },
);

test.each([
  ["SELECT id FROM sales ORDER BY id LIMIT 2, 3", /ASC\n.*Limit 5/, true],
  ["SELECT * FROM (SELECT id FROM sales ORDER BY id OFFSET 4) LIMIT 1", /ASC\n.*Limit 5/, true],
  ["SELECT id FROM sales ORDER BY id LIMIT 2 WITH TIES", /ASC\n.*Limit/, false],
  ["SELECT * FROM (SELECT id FROM sales ORDER BY id) WHERE id > 3 LIMIT 1", /ASC\n.*Limit/, false],
  ["SELECT -id FROM sales LIMIT 2, 3", /limit \+ offset \(5\)/, true],
  ["SELECT count() FROM sales LIMIT 1", /limit \+ offset/, false],
])("push-limit-down in %s", async (sql, pattern, isPushed) => {
  expect(pattern.test(await pretty(pushLimitDown, sql))).toBe(isPushed);
});

test("merge-expressions joins steps across a subquery", async () => {
  expect(await legacy(mergeExpressions, "SELECT a + a FROM (SELECT id * 2 AS a FROM sales)")).toBe(`
Expression ((Project names + (Projection + (Project names + Projection))))
  ReadFromMemory (sales)`);
});

test.each([
  "SELECT a + a FROM (SELECT f(id) AS a FROM sales)",
  "SELECT a, f(id) FROM (SELECT id, f(id) AS a FROM sales)",
  "SELECT id + a FROM (SELECT id, 1 AS a FROM sales)",
])("merge-expressions keeps two steps in %s", async (sql) => {
  expect((await legacy(mergeExpressions, sql)).match(/Expression/g)).toHaveLength(2);
});

test.each([
  "SELECT b, a FROM (SELECT id + 1 AS a, amount, city AS b FROM sales WHERE amount > 5) LIMIT 1, 2",
  "SELECT s FROM (SELECT city, count(), sum(amount) s FROM sales GROUP BY city ORDER BY city DESC) LIMIT 2",
  "SELECT count() FROM (SELECT sum(id) FROM sales)",
  "SELECT count() FROM (SELECT city, id FROM sales ORDER BY amount DESC LIMIT 1 WITH TIES)",
  "SELECT number * 2 FROM (SELECT * FROM (SELECT * FROM numbers(50) OFFSET 7) LIMIT 3, 20) LIMIT 2, 4",
  "SELECT 1 FROM (SELECT * FROM numbers(50) WHERE number % 7 = 0) LIMIT 5",
])("no rule changes the answer to %s", async (sql) => {
  const rowsWith = async (rules) => (await withRules(rules, sql, { settings: { max_block_size: 4 } })).rows();
  const expected = await rowsWith([]);
  expect(expected).not.toEqual([]);
  const choices = RULES.flatMap((rule) => [[rule], RULES.filter((other) => other !== rule)]);
  for (const rules of [RULES, RULES.toReversed(), ...choices]) expect(await rowsWith(rules)).toEqual(expected);
});
