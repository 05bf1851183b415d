import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseType, toHeader, typeName } from "@millrace/chunk";
import { buildDatumColumn, childTypes, datumReader, integerRange, widthOf } from "@millrace/chunk/internal";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { Pipe } from "@millrace/graph";
import { describe, Source } from "@millrace/graph/internal";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { heap } from "../../../../../test-support/pipelines.js";
import { bytesOfChunk, FORMAT_PROCESSORS, findOutputFormat, openFile } from "../../index.js";
import { readFooter } from "../footer.js";

const folder = mkdtempSync(join(tmpdir(), "parquet-"));
afterAll(() => rmSync(folder, { recursive: true }));

class DatumSource extends Source {
  static kind = "DatumSource";
  next = 0;

  generate() {
    const data = this.options[this.next++];
    return data && { rows: data.length, columns: [buildDatumColumn(this.account, this.output.header[0].type, data)] };
  }
}

async function collect(pipe, convert) {
  const loader = new CodeLoader([...EXECUTOR_PROCESSORS, ...FORMAT_PROCESSORS, DatumSource]);
  const reader = new ChunkReader(stepDriver(heap, loader), pipe);
  const parts = [];
  for await (const part of reader.readAll(convert)) parts.push(part);
  expect(reader.execution.leakedBytes).toBe(0);
  return parts;
}

async function write(type, chunks, settings = {}) {
  const header = toHeader({ x: type });
  const format = findOutputFormat("Parquet");
  const pipe = Pipe.from(() => describe(DatumSource, { outputs: [header], options: chunks }));
  return Buffer.concat([
    format.prefix(header, {}),
    ...(await collect(
      format.addTo(pipe, settings, (it) => it),
      bytesOfChunk,
    )),
  ]);
}

async function read(bytes) {
  const path = join(folder, "a.parquet");
  writeFileSync(path, bytes);
  const file = await openFile(path, { heap, settings: {} });
  const pipe = file.read({ columns: [0], streams: 1, maxBlockRows: 1000, isSequenced: false });
  const parts = await collect(pipe, ({ rows, columns }) => [...Array(rows).keys()].map(datumReader(heap, columns[0])));
  return { type: typeName(file.header[0].type), data: parts.flat() };
}

const footerOf = (bytes) => readFooter({ size: bytes.length, bytes: async (start, end) => bytes.subarray(start, end) });

const PLAIN_TYPES = [
  ..."UInt8 UInt16 UInt32 UInt64 Int8 Int16 Int32 Int64 Float32 Float64 Bool String Date Date32 DateTime".split(" "),
  ...["DateTime('UTC')", "DateTime64(0)", "DateTime64(3)", "DateTime64(5, 'UTC')", "DateTime64(7)", "DateTime64(9)"],
  ...["Decimal(4, 2)", "Decimal(18, 0)", "Decimal(38, 10)"],
];
const plain = fc.constantFrom(...PLAIN_TYPES);
const { any: typeNames } = fc.letrec((tie) => ({
  any: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      plain,
      fc.constantFrom("Nothing", ...PLAIN_TYPES).map((name) => `Nullable(${name})`),
    ),
    tie("any").map((name) => `Array(${name})`),
    fc.tuple(plain, tie("any")).map((names) => `Map(${names})`),
    fc.tuple(tie("any"), tie("any")).map((names) => `Tuple(${names})`),
    tie("any").map((name) => `Tuple(a ${name})`),
  ),
}));

function datumOf(type) {
  if (type.kind === "Nothing") return fc.constant(null);
  if (type.nullable) return fc.option(datumOf({ ...type, nullable: false }), { freq: 3 });
  if (type.kind === "Tuple") return fc.tuple(...type.elements.map(datumOf));
  if (type.kind === "Array" || type.kind === "Map") return fc.array(datumOf(childTypes(type)[0]), { maxLength: 3 });
  if (type.kind === "String") return fc.uint8Array({ maxLength: 30 }).map((bytes) => String.fromCharCode(...bytes));
  if (type.kind === "Float32") return fc.float();
  if (type.kind === "Float64") return fc.double();
  if (type.kind === "Bool") return fc.nat(1);
  // The reader takes only the years 0 to 9999.
  if (type.kind === "Date32") return fc.integer({ min: -719528, max: 2932896 });
  const [min, max] = integerRange(type).map((bound) => (type.kind === "DateTime64" ? bound / 1000n : bound));
  return fc.bigInt({ min, max }).map((value) => (widthOf(type) < 8 ? Number(value) : value));
}

/** Runs of a few values, so that some columns get a dictionary and some do not. */
function chunksOf(name) {
  const runs = fc.array(fc.tuple(datumOf(parseType(name)), fc.constantFrom(1, 1, 2, 19)), { minLength: 1 });
  return fc.array(
    runs.map((all) => all.flatMap(([datum, count]) => Array(count).fill(datum))),
    { maxLength: 3 },
  );
}

const settings = fc.record({
  max_threads: fc.integer({ min: 1, max: 3 }),
  output_format_parquet_row_group_size: fc.constantFrom(7, 50, 1000),
  output_format_parquet_compression_method: fc.constantFrom("snappy", "gzip", "none"),
});

function roundTrips(names, numRuns) {
  const columns = names.chain((name) => fc.tuple(fc.constant(name), chunksOf(name)));
  const property = fc.asyncProperty(columns, settings, async ([name, chunks], chosen) => {
    expect(await read(await write(name, chunks, chosen))).toEqual({
      type: typeName(parseType(name)),
      data: chunks.flat(),
    });
  });
  return fc.assert(property, { numRuns });
}

test.each(PLAIN_TYPES)("%s round-trips", (name) => roundTrips(fc.constantFrom(name, `Nullable(${name})`), 4));
test("nested types round-trip", () => roundTrips(typeNames, 100), 30_000);

test("lists round-trip over many pages, after their dictionary has overflowed", async () => {
  const data = Array.from({ length: 30_000 }, (_, row) => Array(row % 3).fill(row < 20_000 ? "same" : `row ${row}`));
  const bytes = await write("Array(String)", [data], { output_format_parquet_compression_method: "gzip" });
  expect((await read(bytes)).data.join(";")).toBe(data.join(";"));
});

test.each([
  ["Int8", [1, -2, 3], "feffffff", "03000000"],
  ["UInt32", [2 ** 32 - 1, 1], "01000000", "ffffffff"],
  ["Nullable(Float32)", [0, null], "00000080", "00000000"],
  ["Float32", [1, Number.NaN], undefined, undefined],
  ["String", ["\xff", "b", "ab"], "6162", "ff"],
  ["Decimal(38, 0)", [1n, -1n], "ff".repeat(16), `${"00".repeat(15)}01`],
])("the bounds of %s follow its order", async (type, data, ...expected) => {
  const { min, max } = (await footerOf(await write(type, [data]))).rowGroups[0].chunks[0].statistics;
  expect([min, max].map((bound) => bound && Buffer.from(bound, "latin1").toString("hex"))).toEqual(expected);
});

test("row groups have the size that was asked for", async () => {
  const bytes = await write(
    "UInt8",
    [
      [1, 2, 3],
      [4, 5],
    ],
    { output_format_parquet_row_group_size: 2 },
  );
  expect((await footerOf(bytes)).rowGroups.map(({ rows }) => rows)).toEqual([2, 2, 1]);
});

test("type names that do not fit the file change no value", async () => {
  const relabel = async (name) => {
    const text = (await write("DateTime64(3)", [[1500n]])).toString("latin1");
    return read(Buffer.from(text.replace("DateTime64(3)", name), "latin1"));
  };
  expect(await relabel("DateTime64(6)")).toEqual({ type: "DateTime64(3, 'UTC')", data: [1500n] });
  await expect(relabel("DateTime64(0)")).rejects.toThrow("does not fit");
});

test("a time that nanoseconds cannot hold is refused", async () => {
  await expect(write("DateTime64(7)", [[10n ** 17n]])).rejects.toThrow("too far from 1970");
});
