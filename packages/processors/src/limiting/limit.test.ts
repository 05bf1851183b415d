import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { Pipe } from "@millrace/graph";
import { describe, SimpleTransform } from "@millrace/graph/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { heap, pipeOf, rowsOf } from "../../../../test-support/pipelines.js";
import { Numbers, numbersPipe } from "../sources/numbers.js";
import { addLimit, Limit } from "./limit.js";

class DropAll extends SimpleTransform {
  static readonly kind = "DropAll";
  transform() {
    return undefined;
  }
}

const kinds = [Limit, Numbers, DropAll];
const streamsOf = (type, streams) =>
  pipeOf(
    { x: type },
    streams.map((chunks) => chunks.map((values) => values.map((x) => ({ x })))),
  );
const valuesOf = async (pipe) => (await rowsOf(pipe, kinds)).map(({ x }) => x);
const numbers = (count, streams = 1) =>
  numbersPipe({ start: 0n, count, streams, maxBlockRows: 10, isSequenced: false, withColumn: true });
const chunks = fc.array(fc.array(fc.nat(99), { maxLength: 4 }), { maxLength: 5 });
const window = fc.record({ limit: fc.option(fc.nat(12), { nil: undefined }), offset: fc.nat(12) });
const optionsOf = ({ limit, offset }) => ({
  limit: limit === undefined ? limit : BigInt(limit),
  offset: BigInt(offset),
});
const cut = (values, { limit = Infinity, offset }) => values.slice(offset, offset + limit);

async function rowsBeforeLimit(pipe) {
  const reader = new ChunkReader(stepDriver(heap, new CodeLoader([...EXECUTOR_PROCESSORS, ...kinds])), pipe);
  for await (const rows of reader.readAll((chunk) => chunk.rows)) expect(rows).toBeGreaterThan(0);
  return reader.profile.processors.find(({ name }) => name === "Limit").rowsIn;
}

test("keeps the window of one stream, however it is chunked", async () => {
  await fc.assert(
    fc.asyncProperty(chunks, window, fc.boolean(), async (stream, bounds, readsTillEnd) => {
      const pipe = addLimit(streamsOf("UInt8", [stream]), { ...optionsOf(bounds), readsTillEnd });
      expect(await valuesOf(pipe)).toEqual(cut(stream.flat(), bounds));
    }),
  );
});

test("counts the rows of all streams together", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(chunks, { minLength: 2, maxLength: 4 }), window, async (streams, bounds) => {
      const values = await valuesOf(addLimit(streamsOf("UInt8", streams), optionsOf(bounds)));
      expect(values).toHaveLength(cut(streams.flat(2), bounds).length);
    }),
  );
});

test("WITH TIES carries on across chunks, where NULL, NaN and the two zeros tie", async () => {
  const ranks = [[-1], [0, -0], [2], [Number.NaN], [null]];
  const rankOf = (x) => ranks.findIndex((rank) => rank.includes(x));
  const values = fc.array(fc.constantFrom(...ranks.flat()), { maxLength: 16 });
  await fc.assert(
    fc.asyncProperty(values, fc.integer({ min: 1, max: 4 }), fc.nat(6), fc.nat(6), async (all, size, limit, offset) => {
      all.sort((a, b) => rankOf(a) - rankOf(b));
      const stream = all.flatMap((_, i) => (i % size ? [] : [all.slice(i, i + size), []]));
      const kept = all.slice(offset, offset + limit);
      const tied = all.slice(offset + limit).filter((x) => kept.length > 0 && rankOf(x) === rankOf(kept.at(-1)));
      const options = { ...optionsOf({ limit, offset }), tiesKeys: [0] };
      expect(await valuesOf(addLimit(streamsOf("Nullable(Float64)", [stream]), options))).toEqual([...kept, ...tied]);
    }),
    { numRuns: 200 },
  );
});

test("a sum beyond UInt64 means no end", async () => {
  const pipe = addLimit(streamsOf("UInt8", [[[1, 2, 3]]]), { limit: 2n ** 64n - 1n, offset: 2n });
  expect(await valuesOf(pipe)).toEqual([3]);
});

test("stops endless streams of which only the last has rows", async () => {
  const barren = numbers(undefined, 3).through(({ header }) =>
    describe(DropAll, { inputs: [header], outputs: [header] }),
  );
  const pipe = addLimit(Pipe.unite([barren, numbers(undefined)]), { limit: 1n, offset: 0n });
  expect(await rowsOf(pipe, kinds)).toEqual([{ number: 0n }]);
});

test("reads no further than it must, unless told to read till the end", async () => {
  const limited = (limit, readsTillEnd) => addLimit(numbers(100n), { limit, offset: 0n, readsTillEnd });
  expect(await rowsBeforeLimit(limited(15n, false))).toBe(20);
  expect(await rowsBeforeLimit(limited(0n, false))).toBe(0);
  expect(await rowsBeforeLimit(limited(15n, true))).toBe(100);
  expect(await rowsBeforeLimit(addLimit(limited(15n, true), { limit: 1n, offset: 0n }))).toBe(100);
});

test("does not read till the end if its output closed before the first row", async () => {
  const inner = addLimit(numbers(undefined), { limit: 5n, offset: 0n, readsTillEnd: true });
  expect(await rowsBeforeLimit(addLimit(inner, { limit: 0n, offset: 0n }))).toBe(0);
});

test("is named Offset without a limit", () => {
  expect(addLimit(numbers(1n), { offset: 1n }).processors.at(-1).name).toBe("Offset");
});
