import { expect, test } from "vitest";
import { textOf } from "../../../../test-support/planning.js";

const QUERY = `SELECT number % 3 AS k, sum(number + 1) AS s FROM numbers(1000000) WHERE number > 5 AND number != 9
  GROUP BY k HAVING s > 1 ORDER BY s DESC NULLS FIRST, k LIMIT 2 OFFSET 1`;

test("pretty", async () => {
  expect(await textOf(`EXPLAIN PLAN ${QUERY}`)).toBe(`
Output: number MOD 3, sum(number + 1)

Limit (preliminary LIMIT)
│  Limit 2
│  Offset 1
└──Sorting (Sorting for ORDER BY)
   │  Sort description: sum(number + 1) DESC NULLS FIRST, number MOD 3 ASC
   │  Limit 3
   └──Filter (HAVING)
      │  Filter column: sum(number + 1) > 1
      └──Aggregating
         │  Keys: number MOD 3
         │  Aggregates: sum(number + 1)
         └──Filter (WHERE)
            │  Filter column: number > 5 AND number != 9
            └──ReadFromNumbers
                  Output: number`);
});

test("pretty says why a read has one thread", async () => {
  expect(await textOf("EXPLAIN SELECT id FROM sales LIMIT 10, 2")).toBe(`
Output: id

Limit (preliminary LIMIT)
│  Limit 2
│  Offset 10
└──ReadFromMemory (sales)
      Output: id
      One thread: limit + offset (12) is below max_block_size (65409)`);
});

test.each([
  "-id * (2 + id)",
  "id - 1 - (id - 2)",
  "NOT (id = 1 OR amount IS NULL)",
  "id NOT IN (1, 2)",
  "CAST(id AS String) = 'é\\n%'",
])("pretty writes %s as it was written", async (expression) => {
  expect((await textOf(`EXPLAIN SELECT ${expression} FROM sales`)).split("\n")[1]).toBe(`Output: ${expression}`);
});

test("legacy", async () => {
  expect(await textOf(`EXPLAIN ${QUERY}`, { settings: { explain_query_plan_default: "legacy" } })).toBe(`
Expression (Project names)
  Limit (preliminary LIMIT)
    Sorting (Sorting for ORDER BY)
      Expression ((Before ORDER BY + Projection))
        Filter (HAVING)
          Aggregating
            Expression (Before GROUP BY)
              Filter (WHERE)
                ReadFromNumbers`);
});

test("pipeline", async () => {
  expect(await textOf("EXPLAIN PIPELINE SELECT -number FROM numbers(1e6) WHERE number > 5 LIMIT 3")).toBe(`
(Expression)
ExpressionTransform
  (Limit)
  Limit
    OrderedMerge 2 → 1
      (Filter)
      FilterTransform × 2
        (ReadFromNumbers)
        NumbersRange × 2 0 → 1`);
});
