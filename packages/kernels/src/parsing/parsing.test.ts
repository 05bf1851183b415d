import { parseType } from "@millrace/chunk";
import { Account, allocateColumn, buildColumn, Heap, integerRange, scalarReader } from "@millrace/chunk/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { kernelsOf } from "../fixed-module.js";
import { parsingModule } from "../generated/parsing.js";
import { NO_ZONE } from "../zones/zone-layout.js";

const heap = Heap.create(2 ** 26);
const account = Account.open(heap);
const kernels = kernelsOf(parsingModule, heap);

function parse(typeName, text, kernel = kernels[`parse${typeName}`]) {
  return account.scoped(() => {
    const type = parseType(typeName);
    const view = buildColumn(account, parseType("String"), 1, () => text).values;
    const result = allocateColumn(account, type, 1);
    const isValid = kernel(view, result.values);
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
  const ticks = (text, scale) =>
    parse("Int64", text, (view, target) => kernels.parseAnyTime(view, target, scale, NO_ZONE));

  test("agree with Date", () => {
    const dates = fc.date({ min: new Date("1900-01-02"), max: new Date("2299-12-30"), noInvalidDate: true });
    const agrees = (date, zone) => {
      const text = date.toISOString().replace("Z", zone);
      expect(ticks(text, 3)).toBe(BigInt(Date.parse(text)));
      expect(ticks(text.slice(0, 10), 3)).toBe(BigInt(Date.parse(text.slice(0, 10))));
    };
    fc.assert(fc.property(dates, fc.constantFrom("Z", "+02:00", "-0530"), agrees), { numRuns: 2000 });
  });

  test.each([
    ["2024/2/29", 0, 1_709_164_800n],
    ["20240229", 0, 1_709_164_800n],
    ["2024-02-29 23:59:59", 0, 1_709_251_199n],
    ["2023-02-29", 0, undefined],
    ["2024-04-31", 0, undefined],
    ["1969-12-31", 0, -86_400n],
    ["1900-02-29", 0, undefined],
    ["2024-01-", 0, undefined],
    ["2024-01-15 12:00", 0, 1_705_320_000n],
    ["2024-01-15 12:00:00.9 UTC", 0, 1_705_320_000n],
    ["2024-1-15 9:00:01", 0, 1_705_309_201n],
    ["2024-01-15 12-00-00", 0, undefined],
    ["1705320000", 0, 1_705_320_000n],
    ["2024-01-15 24:00:00", 0, undefined],
    ["2024-01-15 12:00:00x", 0, undefined],
    ["1705320000.25", 6, 1_705_320_000_250_000n],
    ["9999-12-31 23:59:59", 0, 253_402_300_799n],
  ])("%s at scale %i", (text, scale, expected) => expect(ticks(text, scale)).toBe(expected));
});

test("Bool", () => {
  const texts = ["true", "FALSE", "1", "0", "Yes", "off", "2", "", "truth"];
  expect(texts.map((text) => parse("Bool", text))).toEqual([1, 0, 1, 0, 1, 0, undefined, undefined, undefined]);
});
