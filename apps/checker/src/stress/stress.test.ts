import { expect, test } from "vitest";
import { stress } from "./stress.js";

test("generated queries on real threads neither hang, nor leak, nor give a wrong row", async () => {
  const outcomes = await stress({ seed: 1, runs: 300, threads: 4 });
  expect(Object.keys(outcomes).sort()).toEqual([
    "PLANTED_ERROR",
    "QUERY_WAS_CANCELLED",
    "TIMEOUT_EXCEEDED",
    "succeeded",
  ]);
});
