import { toHeader } from "@millrace/chunk";
import { expect, test } from "vitest";
import { isBatchLike } from "./batches.js";

test.each([
  [
    { id: "UInt8", tags: "Array(String)" },
    { id: 1, tags: ["a"] },
    { id: [1], tags: [["a"]] },
  ],
  [{ tags: "Array(String)" }, { tags: ["a"] }, { tags: [["a"]] }],
])("tells a row of %j from a batch", (header, row, batch) => {
  expect([row, batch].map((value) => isBatchLike(toHeader(header), value))).toEqual([false, true]);
});
