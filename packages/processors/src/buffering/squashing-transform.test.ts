import { MAX_CHUNK_ROWS } from "@millrace/chunk/internal";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { describe, SimpleTransform } from "@millrace/graph/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { heap, pipeOf, rowsOf } from "../../../../test-support/pipelines.js";
import { Numbers, numbersPipe } from "../sources/numbers.js";
import { addSquashing, SquashingTransform } from "./squashing-transform.js";

class Measure extends SimpleTransform {
  static readonly kind = "Measure";
  transform(chunk) {
    this.options.push(chunk.rows);
    return chunk;
  }
}

/** The sizes of the squashed chunks, whose rows are checked to be the same and in the same order. */
async function squash(sizes, options) {
  let id = 0;
  const row = () => ({ text: `row ${id++}`.padEnd(92), odd: id % 2 ? id : null });
  const chunks = sizes.map((length) => Array.from({ length }, row));
  const seen = [];
  const pipe = addSquashing(pipeOf({ text: "String", odd: "Nullable(Int32)" }, [chunks]), options).through(
    ({ header }) => describe(Measure, { inputs: [header], outputs: [header], options: seen }),
  );
  expect(await rowsOf(pipe, [SquashingTransform, Measure])).toEqual(chunks.flat());
  return seen;
}

test("glues small chunks, passes large ones as they are, and flushes the rest", async () => {
  expect(await squash([2, 0, 2, 2, 1, 9, 5, 1, 1], { minRows: 5 })).toEqual([6, 1, 9, 5, 2]);
  expect(await squash([], { minRows: 5 })).toEqual([]);
});

test("counts the bytes of long strings, and stops at whichever minimum comes first", async () => {
  expect(await squash([1, 1, 1, 1], { minRows: 100, minBytes: 300 })).toEqual([3, 1]);
});

test("keeps the rows and their order under any chunking", async () => {
  const sizes = fc.array(fc.nat(6), { maxLength: 40, size: "max" });
  await fc.assert(
    fc.asyncProperty(
      sizes,
      fc.integer({ min: 1, max: 80 }),
      async (all, minRows) => void (await squash(all, { minRows })),
    ),
    { numRuns: 30 },
  );
});

test("never makes a chunk of more rows than one may hold", async () => {
  const count = MAX_CHUNK_ROWS + 5;
  const numbers = numbersPipe({
    start: 0n,
    count: BigInt(count),
    streams: 1,
    maxBlockRows: 10_000,
    isSequenced: false,
    withColumn: false,
  });
  const loader = new CodeLoader([...EXECUTOR_PROCESSORS, Numbers, SquashingTransform]);
  const reader = new ChunkReader(stepDriver(heap, loader), addSquashing(numbers, { minRows: 2 * count }));
  const sizes = [];
  for await (const rows of reader.readAll((chunk) => chunk.rows)) sizes.push(rows);
  expect(sizes).toEqual([1_040_000, count - 1_040_000]);
});
