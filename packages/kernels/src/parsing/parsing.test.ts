import { parseType } from "@millrace/chunk";
import { Account, allocateColumn, buildColumn, Heap, integerRange, scalarReader } from "@millrace/chunk/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { kernelsOf } from "../fixed-module.js";
import { parsingModule } from "../generated/parsing.js";

const heap = Heap.create(2 ** 26);
const account = Account.open(heap);
const kernels = kernelsOf(parsingModule, heap);

function parse(typeName, text) {
  return account.scoped(() => {
    const type = parseType(typeName);
    const view = buildColumn(account, parseType("String"), 1, () => text).values;
    const result = allocateColumn(account, type, 1);
    const isValid = kernels[`parse${type.kind}`](view, result.values, type.scale);
    return isValid ? scalarReader(heap, result)(0) : undefined;
  });
}

describe("integers", () => {
  test.each(["UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64"])("%s", (type) => {
    const [min, max] = integerRange(parseType(type));
    const nearEnds = fc.tuple(fc.constantFrom(min, max, 2n ** 64n), fc.bigInt(-3n, 3n)).map(([end, by]) => end + by);
    const texts = fc.oneof(
      nearEnds.map(String),
      fc.stringMatching(/^[-+]?0{0,4}\d{0,22}[ ./:a]?\d?$/, { size: "medium" }),
    );
    const agrees = (text) => {
      const fits = /^[-+]?\d+$/.test(text) && BigInt(text) >= min && BigInt(text) <= max;
      expect(parse(type, text)?.toString()).toBe(fits ? BigInt(text).toString() : undefined);
    };
    fc.assert(fc.property(texts, agrees), { numRuns: 500 });
  });
});

describe("floats", () => {
  const digits = (most) => fc.string({ unit: fc.constantFrom(..."0123456789"), maxLength: most, size: "max" });
  const decimals = fc
    .tuple(fc.constantFrom("", "-", "+"), digits(12), digits(14), fc.option(fc.integer({ min: -350, max: 320 })))
    .map(([sign, whole, fraction, power]) => `${sign}${whole || 0}.${fraction}${power === null ? "" : `e${power}`}`);

  test("Float64 agrees with Number", () => {
    const texts = fc.oneof(decimals, fc.double().map(String), fc.stringMatching(/^-?\d{1,4}\.?\d{0,4}$/));
    fc.assert(
      fc.property(texts, (text) => Object.is(parse("Float64", text), Number(text))),
      { numRuns: 20_000 },
    );
  });

  test.each([
    ["Float64", 53n],
    ["Float32", 24n],
  ])("%s breaks ties to even, and near ties by the last digit", (type, precision) => {
    const significands = fc.bigInt(1n << (precision - 1n), (1n << precision) - 1n);
    const rounds = (significand, places) => {
      const tie = (2n * significand + 1n) * 5n ** BigInt(places);
      const value = (chosen) => Number(chosen) * 2 ** (1 - places);
      expect(parse(type, `${tie}e-${places}`)).toBe(value(significand + (significand & 1n)));
      expect(parse(type, `${tie}.000000000000001e-${places}`)).toBe(value(significand + 1n));
      expect(parse(type, `${tie - 1n}.999999999999999e-${places}`)).toBe(value(significand));
    };
    fc.assert(fc.property(significands, fc.nat(100), rounds), { numRuns: 500 });
  });

  test("Float32 reads back what it prints", () => {
    fc.assert(
      fc.property(fc.float({ noNaN: true }), (value) => parse("Float32", value.toPrecision(9)) === value),
      { numRuns: 3000 },
    );
  });

  test("names and near misses", () => {
    const read = (texts) => texts.map((text) => parse("Float64", text));
    expect(read(["inf", "-INF", "NaN", ".5", "5.", "1e999999999999999999999"])).toEqual([
      1 / 0,
      -1 / 0,
      NaN,
      0.5,
      5,
      1 / 0,
    ]);
    const bad = ["", "-", ".", "e5", "1e", "1e+", "1.2.3", "1,5", " 1", "1 ", "--1", "infx", "0x10", "\0inf"];
    expect(read(bad)).toEqual(bad.map(() => undefined));
  });
});

describe("times", () => {
  test("agree with Date", () => {
    const dates = fc.date({ min: new Date("1900-01-02"), max: new Date("2299-12-30"), noInvalidDate: true });
    const agrees = (date, zone) => {
      const text = date.toISOString().replace("Z", zone);
      expect(parse("DateTime64(3)", text)).toBe(BigInt(Date.parse(text)));
      expect(parse("Date32", text.slice(0, 10))).toBe(Math.floor(date.getTime() / 86_400_000));
    };
    fc.assert(fc.property(dates, fc.constantFrom("Z", "+02:00", "-0530"), agrees), { numRuns: 2000 });
  });

  test.each([
    ["Date", "2024/2/29", 19_782],
    ["Date", "20240229", 19_782],
    ["Date", "2024-02-29 23:59:59", 19_782],
    ["Date", "2023-02-29", undefined],
    ["Date", "2024-04-31", undefined],
    ["Date", "1969-12-31", undefined],
    ["Date32", "1900-02-29", undefined],
    ["Date32", "2024-01-", undefined],
    ["DateTime", "2024-01-15 12:00", 1_705_320_000],
    ["DateTime", "2024-01-15 12:00:00.9 UTC", 1_705_320_000],
    ["DateTime", "2024-1-15 9:00:01", 1_705_309_201],
    ["DateTime", "2024-01-15 12-00-00", undefined],
    ["DateTime", "1705320000", 1_705_320_000],
    ["DateTime", "2024-01-15 24:00:00", undefined],
    ["DateTime", "2024-01-15 12:00:00x", undefined],
    ["DateTime", "2107-01-01 00:00:00", undefined],
    ["DateTime64(6)", "1705320000.25", 1_705_320_000_250_000n],
    ["DateTime64(9)", "2263-01-01 00:00:00", undefined],
  ])("%s of %s", (type, text, expected) => expect(parse(type, text)).toBe(expected));
});

test("Bool", () => {
  const texts = ["true", "FALSE", "1", "0", "Yes", "off", "2", "", "truth"];
  expect(texts.map((text) => parse("Bool", text))).toEqual([1, 0, 1, 0, 1, 0, undefined, undefined, undefined]);
});
