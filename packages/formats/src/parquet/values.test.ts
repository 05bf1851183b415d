// The encodings and types that the fixtures' writers do not produce.
import { parseType } from "@millrace/chunk";
import { Account, scalarReader } from "@millrace/chunk/internal";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { heap } from "../../../../test-support/pipelines.js";
import type { Physical } from "./leaf-type.js";
import { packedCodes } from "./page-codes.js";
import { ENCODING, temporaryBytes } from "./stored-page.js";
import { decodeValues } from "./values.js";

const account = Account.open(heap);
afterAll(() => account.close());

function place(hex: string) {
  const stored = Buffer.from(hex.replaceAll(" ", ""), "hex");
  const bytes = temporaryBytes(account, stored.length);
  heap.u8.set(stored, bytes.start);
  return bytes;
}

function decode(physical: Physical, type: string, encoding: number, hex: string, count: number, length = 2) {
  const bytes = place(hex);
  const column = decodeValues(account, { physical, type: parseType(type), length }, encoding, bytes, count);
  const read = scalarReader(heap, column);
  return Array.from({ length: count }, (_, row) => read(row));
}

/** Two integers as DELTA_BINARY_PACKED, from the zigzag forms of the first and of the step. */
const twoDeltas = (first: string, step: string) => `8001 04 02 ${first} ${step} 00000000`;

test("DELTA_BYTE_ARRAY shares prefixes, but none longer than the string before", () => {
  const strings = (step: string) =>
    decode(
      "BYTE_ARRAY",
      "String",
      ENCODING.deltaStrings,
      `${twoDeltas("00", step)} ${twoDeltas("06", "03")} 61626364`,
      2,
    );
  expect(strings("04")).toEqual(["abc", "abd"]);
  expect(() => strings("08")).toThrow("damaged");
});

test("BYTE_STREAM_SPLIT of four bytes", () => {
  const streams = "0102030405 0000000001 0000000100 ff00000000";
  expect(decode("INT32", "UInt32", ENCODING.splitStreams, streams, 5)).toEqual([0xff000001, 2, 3, 0x10004, 0x105]);
});

test("RLE booleans", () => {
  expect(decode("BOOLEAN", "Bool", ENCODING.rle, "04000000 0401 0302", 5)).toEqual([1, 1, 0, 1, 0]);
});

test("INT96 is a time of day and a Julian day", () => {
  const time = (day: string) => decode("INT96", "DateTime64(9)", ENCODING.plain, `0500000000000000 ${day}`, 1);
  expect(time("8d3d2500")).toEqual([86400000000005n]);
  expect(() => time("00000000")).toThrow("does not fit");
});

test("FLOAT16", () => {
  expect(decode("FIXED_LEN_BYTE_ARRAY", "Float32", ENCODING.plain, "003e 00c0 0100 007c 007e", 5)).toEqual([
    1.5,
    -2,
    2 ** -24,
    Infinity,
    Number.NaN,
  ]);
});

test("a decimal may be padded with its sign, but may not overflow", () => {
  const decimal = (hex: string) => decode("BYTE_ARRAY", "Decimal(9, 0)", ENCODING.plain, `05000000 ${hex}`, 1);
  expect(decimal("fffffffffe")).toEqual([-2]);
  expect(() => decimal("0080000000")).toThrow("too many digits");
});

test.each([
  [9, 4],
  [18, 8],
  [38, 16],
])("decimals of %i digits keep their sign at every fixed length", (precision, width) => {
  for (let length = 1; length <= width; length++) {
    const bits = 8 * length;
    const values = [0n, 1n, -1n, 127n, -128n, 2n ** BigInt(bits - 1) / 7n, -(2n ** BigInt(bits - 1) / 9n)];
    const hex = values
      .map((it) =>
        BigInt.asUintN(bits, it)
          .toString(16)
          .padStart(bits / 4, "0"),
      )
      .join("");
    const read = decode("FIXED_LEN_BYTE_ARRAY", `Decimal(${precision}, 0)`, ENCODING.plain, hex, values.length, length);
    expect(read.map(BigInt)).toEqual(values);
  }
});

test("dictionary indexes are read from any entry on, and must lie in the dictionary", () => {
  const wordsOf = (hex: string, size: number, first: number, count: number) => {
    const { start } = packedCodes(account, place(hex), size).read(first, count);
    return [...heap.u32.subarray(start >>> 2, (start >>> 2) + count)];
  };
  const runs = "02 1603 05e4e41b1b 0601";
  const all = [...Array(11).fill(3), 0, 1, 2, 3, 0, 1, 2, 3, 3, 2, 1, 0, 3, 2, 1, 0, 1, 1, 1];
  for (const first of all.keys()) expect(wordsOf(runs, 4, first, all.length - first)).toEqual(all.slice(first));
  expect(() => wordsOf(runs, 3, 0, 1)).toThrow("out of range");
  expect(() => wordsOf(runs, 4, 29, 2)).toThrow("damaged");
  expect(() => wordsOf("02 16ff", 4, 0, 1)).toThrow("damaged");
});

test("codes that are picked out are those that are unpacked, or else the damage is reported", () => {
  const runsOf = (bits: number) => {
    const packed = (groups: number) =>
      fc.uint8Array({ minLength: groups * bits, maxLength: groups * bits }).map((bytes) => [2 * groups + 1, ...bytes]);
    const repeated = fc
      .tuple(fc.nat(63), fc.nat(Math.min(255, 2 ** bits - 1)))
      .map(([length, code]) => [2 * length, ...[code, 0, 0, 0].slice(0, Math.ceil(bits / 8))]);
    return fc
      .array(fc.oneof(fc.nat(6).chain(packed), repeated), { minLength: 8, maxLength: 30 })
      .map((runs) => [bits, ...runs.flat()]);
  };
  const codesIn = ({ start }, count: number) => [...heap.u32.subarray(start >>> 2, (start >>> 2) + count)];
  const rowLists = fc.uniqueArray(fc.noBias(fc.nat(299)), { minLength: 1, maxLength: 9 });
  const property = fc.property(fc.nat(32).chain(runsOf), fc.nat(40), rowLists, (bytes, first, rows) =>
    account.scoped(() => {
      rows.sort((a, b) => a - b);
      const codes = () => packedCodes(account, place(Buffer.from(bytes).toString("hex")), 2 ** 32);
      const indexes = account.temporary(4 * rows.length);
      heap.u32.set(rows, indexes >>> 2);
      const pick = () => codesIn(codes().read(first, 300, { indexes, count: rows.length }), rows.length);
      let all: number[];
      try {
        all = codesIn(codes().read(first, rows.at(-1) + 1), rows.at(-1) + 1);
      } catch {
        expect(pick).toThrow("damaged");
        return;
      }
      expect(pick()).toEqual(rows.map((row) => all[row]));
    }),
  );
  fc.assert(property, { numRuns: 500 });
});
