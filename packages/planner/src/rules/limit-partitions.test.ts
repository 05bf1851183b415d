import { expect, test } from "vitest";
import { withRules } from "../../../../test-support/planning.js";
import { limitPartitions } from "./limit-partitions.js";

const limitOf = async (sql) =>
  /Limit (\d+) in each partition/.exec((await withRules([limitPartitions], sql)).text)?.[1];
const ranked = (items, condition) =>
  `SELECT * FROM (SELECT ${items} FROM sales WINDOW w AS (PARTITION BY city ORDER BY amount)) WHERE ${condition}`;

test.each([
  [ranked("rank() OVER w AS r", "r <= 3"), "3"],
  [ranked("id, row_number() OVER w AS r", "id < 2 AND 5 > r"), "4"],
  [ranked("dense_rank() OVER w AS r, rank() OVER w", "r = 1"), "1"],
  ["SELECT id FROM sales ORDER BY amount LIMIT 2 OFFSET 3 BY city", "5"],
])("%s wants %s rows of a partition", async (sql, count) => {
  expect(await limitOf(sql)).toBe(count);
});

test.each([
  ranked("rank() OVER w AS r", "r >= 3"),
  ranked("rank() OVER w AS r", "r <= 3 OR r = 7"),
  ranked("rank() OVER w AS r", "r <= 1000"),
  ranked("rank() OVER w AS r, lead(id) OVER w", "r <= 3"),
  ranked("ntile(4) OVER w AS r", "r = 1"),
  "SELECT id FROM sales ORDER BY [amount] LIMIT 1 BY city",
])("%s needs every row", async (sql) => {
  expect(await limitOf(sql)).toBeUndefined();
});
