import { parseType, toHeader } from "@millrace/chunk";
import { buildColumn, integerRange, isFloat, NO_NULLS, scalarReader, withNullable } from "@millrace/chunk/internal";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { Pipe } from "@millrace/graph";
import { describe, Source } from "@millrace/graph/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { heap } from "../../../../test-support/pipelines.js";
import { RELATIONAL_PROCESSORS } from "../catalogue.js";
import { addSorting } from "./sorting.js";

/** Gives chunks of scalars. A NULL hides another row's value, and a chunk without one has no mask. */
class Scalars extends Source {
  static readonly kind = "Scalars";
  next = 0;

  generate() {
    const rows = this.options[this.next++];
    if (!rows) return undefined;
    const columns = this.output.header.map(({ type }, i) => {
      const hidden = rows.find((row) => row[i] !== null)?.[i] ?? null;
      const column = buildColumn(this.account, type, rows.length, (row) => rows[row][i] ?? hidden);
      if (rows.every((row) => row[i] !== null)) return { ...column, nulls: NO_NULLS };
      heap.u8.set(
        rows.map((row) => Number(row[i] === null)),
        column.nulls,
      );
      return column;
    });
    return { rows: rows.length, columns };
  }
}

const loader = new CodeLoader([...EXECUTOR_PROCESSORS, ...RELATIONAL_PROCESSORS, Scalars]);
const ascending = (column) => ({ column, descending: false, nullsFirst: false });

function sortingOf(header, streams, keys, limits) {
  const sources = Pipe.from(
    ({ index }) => describe(Scalars, { outputs: [header], options: streams[index] }),
    streams.length,
  );
  return addSorting(sources, keys, limits);
}

async function run(pipe) {
  const reader = new ChunkReader(stepDriver(heap, loader), pipe);
  const toRows = ({ rows, columns }) => {
    const readers = columns.map((column) => scalarReader(heap, column));
    return Array.from({ length: rows }, (_, row) => readers.map((read) => read(row)));
  };
  const chunks = [];
  for await (const rows of reader.readAll(toRows)) chunks.push(rows);
  expect(reader.execution.leakedBytes).toBe(0);
  return { chunks, profile: reader.profile };
}

function comparatorOf(keys) {
  const oddness = (value) => (value === null ? 2 : Number(Number.isNaN(value)));
  return (left, right) => {
    for (const { column, descending, nullsFirst } of keys) {
      const [a, b] = [left[column], right[column]];
      if (oddness(a) !== oddness(b)) return (oddness(a) - oddness(b)) * (nullsFirst ? -1 : 1);
      if (a < b || a > b) return a < b === descending ? 1 : -1;
    }
    return 0;
  };
}

/** Each row's last value is its index in `rows`, which shows that rows stay whole and none comes twice. */
async function check({ types, rows, keys, sizes, streamCount, limit, maxBlockRows }) {
  const header = [...types, parseType("UInt32")].map((type, i) => ({ name: `c${i}`, type }));
  const streams = Array.from({ length: streamCount }, () => []);
  for (let at = 0, turn = 0; at < rows.length; turn++) {
    const size = sizes[turn % sizes.length];
    streams[turn % streamCount].push(rows.slice(at, at + size));
    at += size;
  }
  streams[0].push([]);
  const { chunks } = await run(sortingOf(header, streams, keys, { limit, maxBlockRows }));
  const sorted = chunks.flat();
  const compare = comparatorOf(keys);
  const expected = rows.toSorted(compare).slice(0, limit);
  expect(sorted.length).toBe(expected.length);
  expect(sorted.findIndex((row, i) => compare(row, expected[i]) !== 0)).toBe(-1);
  expect(sorted.find((row) => row.some((value, i) => !Object.is(value, rows[row.at(-1)][i])))).toBeUndefined();
  expect(new Set(sorted.map((row) => row.at(-1))).size).toBe(sorted.length);
  expect(chunks.every(({ length }) => length > 0 && length <= maxBlockRows)).toBe(true);
}

const TYPES = [8, 16, 32, 64]
  .flatMap((bits) => [`UInt${bits}`, `Int${bits}`])
  .concat("Float32", "Float64", "Bool", "Date", "Date32", "DateTime", "DateTime64(3)", "String", "String", "String")
  .flatMap((name) => [parseType(name), withNullable(parseType(name), true)])
  .concat(parseType("Nullable(Nothing)"));

function valuesOf(type) {
  if (type.kind === "Nothing") return fc.constant(null);
  if (type.nullable) return fc.option(valuesOf(withNullable(type, false)));
  if (type.kind === "String") {
    const prefixes = fc.constantFrom(0, 0, 5, 6, 7, 11, 13, 30).map((length) => "a".repeat(length));
    const tails = fc.string({ unit: fc.constantFrom("\0", "a", "b", "\x08", "\xff"), maxLength: 9 });
    return fc.tuple(prefixes, tails).map((parts) => parts.join(""));
  }
  if (isFloat(type)) {
    const special = fc.constantFrom(0, -0, Number.NaN, Infinity, -Infinity);
    return fc.oneof(special, type.kind === "Float32" ? fc.float() : fc.double());
  }
  const [min, max] = type.kind === "Bool" ? [0n, 1n] : integerRange(type);
  const whole = fc.oneof(fc.bigInt({ min, max }), fc.constantFrom(min, max, 0n, 1n));
  return max > 2n ** 32n ? whole : whole.map(Number);
}

/** Rows drawn from a pool of values for each column, so that small pools make ties. */
function cases(maxRows, maxChunkRows) {
  const column = fc
    .tuple(fc.constantFrom(...TYPES), fc.constantFrom(1, 3, 20, 300), fc.integer(), fc.boolean(), fc.boolean())
    .map(([type, size, seed, descending, nullsFirst]) => ({
      type,
      descending,
      nullsFirst,
      pool: fc.sample(valuesOf(type), { seed, numRuns: size }),
    }));
  return fc
    .record({
      columns: fc.array(column, { minLength: 1, maxLength: 4 }),
      keyCount: fc.integer({ min: 1, max: 4 }),
      rowCount: fc.noBias(fc.nat(maxRows)),
      seed: fc.integer({ min: 1, max: 2 ** 30 }),
      sizes: fc.array(fc.nat(maxChunkRows), { maxLength: 3 }).map((sizes) => [...sizes, 1 + (maxChunkRows >> 3)]),
      streamCount: fc.integer({ min: 1, max: 5 }),
      limit: fc.oneof(fc.constant(undefined), fc.nat(12), fc.nat(maxRows)),
      maxBlockRows: fc.constantFrom(1 + (maxRows >> 6), 65_536),
    })
    .map(({ columns, keyCount, rowCount, seed, ...rest }) => {
      const draw = ({ pool }) => {
        seed = (seed * 48_271) % 2_147_483_647;
        return pool[seed % pool.length];
      };
      return {
        ...rest,
        types: columns.map(({ type }) => type),
        keys: columns.map(({ descending, nullsFirst }, i) => ({ column: i, descending, nullsFirst })).slice(-keyCount),
        rows: Array.from({ length: rowCount }, (_, id) => [...columns.map(draw), id]),
      };
    });
}

test.each([
  { maxRows: 40, maxChunkRows: 20, numRuns: 200 },
  { maxRows: 400, maxChunkRows: 2, numRuns: 40 },
  { maxRows: 3000, maxChunkRows: 1500, numRuns: 60 },
])("orders up to $maxRows rows in chunks of up to $maxChunkRows as Array.prototype.sort does", async (size) => {
  await fc.assert(fc.asyncProperty(cases(size.maxRows, size.maxChunkRows), check), { numRuns: size.numRuns });
});

test("finds the first few rows of large chunks", async () => {
  const few = fc.tuple(cases(2000, 2000), fc.integer({ min: 1, max: 3 }));
  await fc.assert(fc.asyncProperty(few, ([given, limit]) => check({ ...given, limit, sizes: [600], streamCount: 1 })));
});

const plain = { keys: [ascending(0)], sizes: [5000], streamCount: 1, maxBlockRows: 65_536 };

test("an early merge may take several chunks", async () => {
  const rows = Array.from({ length: 60_000 }, (_, id) => [(id * 7919) % 50_021, id]);
  await check({ ...plain, types: [parseType("Int32")], rows, limit: 17_000 });
});

test("strings may be prefixes of each other to any depth", async () => {
  const rows = Array.from({ length: 1200 }, (_, id) => ["x".repeat(7 * ((id * 7) % 1201)), id]);
  await check({ ...plain, types: [parseType("String")], rows, sizes: [1000] });
});

test("puts NaN between the numbers and NULL in either direction", async () => {
  const header = toHeader({ x: "Nullable(Float64)" });
  const streams = [[[[1], [Number.NaN]]], [[[null], [-Infinity]]]];
  const sorted = async (key) =>
    (await run(sortingOf(header, streams, [{ ...ascending(0), ...key }], { maxBlockRows: 9 }))).chunks.flat(2);
  expect(await sorted({ descending: true })).toEqual([1, -Infinity, Number.NaN, null]);
  expect(await sorted({ nullsFirst: true })).toEqual([null, Number.NaN, -Infinity, 1]);
});

test("without keys it only joins the streams and applies the limit", async () => {
  const { chunks } = await run(sortingOf([], [[[[], []]], [[[], []]]], [], { limit: 3, maxBlockRows: 9 }));
  expect(chunks.flat()).toHaveLength(3);
});

test("under a limit, rows that the stream has beaten go no further than the first stage", async () => {
  const chunks = Array.from({ length: 50 }, (_, i) => Array.from({ length: 100 }, (_, j) => [i * 100 + j]));
  const pipe = sortingOf(toHeader({ x: "UInt32" }), [chunks], [ascending(0)], { limit: 10, maxBlockRows: 100 });
  const { profile } = await run(pipe);
  expect(profile.processors.find(({ name }) => name === "MergeSortingTransform").rowsIn).toBe(10);
});
