import { expect, test } from "vitest";
import { rowsOf } from "../../../../test-support/pipelines.js";
import { Numbers, numbersPipe } from "./numbers.js";

const defaults = { start: 0n, count: 10n, streams: 3, maxBlockRows: 3, isSequenced: true, withColumn: true };
const pipe = (options) => numbersPipe({ ...defaults, ...options });
const numbers = async (options) => (await rowsOf(pipe(options).mergeInOrder(), [Numbers])).map((row) => row.number);

test("gives each number once, and in order after a merge", async () => {
  for (const count of [0, 1, 3, 10, 40_000]) {
    const given = await numbers({ start: 5n, count: BigInt(count), maxBlockRows: count > 10 ? 65_536 : 3 });
    expect(given.join()).toBe(Array.from({ length: count }, (_, i) => 5 + i).join());
  }
});

test("steps, and is exact where UInt64 wraps", async () => {
  expect(await numbers({ start: 1n, count: 6n, step: 3n, maxBlockRows: 5 })).toEqual([1n, 4n, 7n, 10n, 13n, 16n]);
  const top = 2n ** 64n;
  expect(await numbers({ start: top - 2n, count: 5n })).toEqual([top - 2n, top - 1n, 0n, 1n, 2n]);
});

test("counts rows without a column", async () => {
  expect(await rowsOf(pipe({ withColumn: false }), [Numbers])).toEqual(new Array(10).fill({}));
});

test("has no more streams than blocks, and is named for whether it ends", () => {
  const names = (count) => pipe({ count }).processors.map(({ name }) => name);
  expect(names(0n)).toEqual(["NumbersRange"]);
  expect(names(4n)).toEqual(["NumbersRange", "NumbersRange"]);
  expect(names(undefined)).toEqual(["Numbers", "Numbers", "Numbers"]);
});
