import { expect, test } from "vitest";
import { pipeOf, rowsOf } from "../../../../test-support/pipelines.js";
import { addResultLimits, LimitsCheckingTransform } from "./limits-checking-transform.js";

/** Three chunks of two rows, each row of 100 bytes. */
const chunks = new Array(3).fill({ text: new Array(2).fill("x".repeat(92)) });
const count = async (limits) =>
  (await rowsOf(addResultLimits(pipeOf({ text: "String" }, [chunks]), limits), [LimitsCheckingTransform])).length;

test("throws only once a bound is passed", async () => {
  expect(await count({ maxRows: 6, maxBytes: 600, mode: "throw" })).toBe(6);
  expect(await count({ maxRows: 0, mode: "throw" })).toBe(6);
  for (const limits of [{ maxRows: 5 }, { maxRows: 0, maxBytes: 599 }]) {
    await expect(count({ ...limits, mode: "throw" })).rejects.toMatchObject({ code: "TOO_MANY_ROWS_OR_BYTES" });
  }
});

test("breaks after the chunk that reaches a bound", async () => {
  expect(await count({ maxRows: 2, mode: "break" })).toBe(2);
  expect(await count({ maxRows: 3, mode: "break" })).toBe(4);
  expect(await count({ maxRows: 0, maxBytes: 201, mode: "break" })).toBe(4);
});
