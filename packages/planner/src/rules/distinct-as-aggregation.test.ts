import { expect, test } from "vitest";
import { withRules } from "../../../../test-support/planning.js";
import { distinctAsAggregation } from "./distinct-as-aggregation.js";

test.each([
  ["SELECT DISTINCT city FROM sales", "Aggregating"],
  ["SELECT DISTINCT city FROM sales ORDER BY city LIMIT 1", "Aggregating"],
  ["SELECT DISTINCT city FROM sales LIMIT 1", "Distinct"],
  ["SELECT DISTINCT city FROM sales ORDER BY id", "Distinct"],
  ["SELECT DISTINCT city FROM (SELECT * FROM sales ORDER BY id)", "Distinct"],
])("%s runs as %s", async (sql, step) => {
  expect((await withRules([distinctAsAggregation], sql)).text).toContain(`${step} (DISTINCT)`);
});
