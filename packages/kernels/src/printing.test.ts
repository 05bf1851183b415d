import { Account, Heap, readString, StringArena, VIEW_BYTES } from "@millrace/chunk/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { kernelsOf, printingModule } from "./internal.js";

const account = Account.open(Heap.create(2 ** 32));
const { heap } = account;
account.allocate(3 * 2 ** 30);
const view = account.allocate(VIEW_BYTES);
const arena = StringArena.temporary(account);
const kernels = kernelsOf(printingModule, heap);

function print(kind, ...value) {
  kernels[`${kind}ToString`](view, ...value, arena.address);
  return readString(heap, view, "latin1");
}

const MANY = { numRuns: 10_000 };
const likeJs = (value) => String(value).replace("e+", "e");
const isOrdinary = (value) => Number.isFinite(value) && value !== 0;
const isoOf = (ms) => new Date(ms).toISOString().replace("T", " ").slice(0, -1);

test("integers of every length", () => {
  const powers = Array.from({ length: 20 }, (_, digits) => 10n ** BigInt(digits));
  for (const value of [...powers, ...powers.map((power) => power - 1n), 2n ** 64n - 1n]) {
    expect(print("unsigned", value)).toBe(String(value));
  }
  expect(print("signed", -(2n ** 63n))).toBe("-9223372036854775808");
  const property = fc.property(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(0n, 63n), (value, shift) => {
    return print("signed", value >> shift) === String(value >> shift);
  });
  fc.assert(property, MANY);
});

test.each([
  [0, "0"],
  [-0, "-0"],
  [Number.NaN, "nan"],
  [Number.POSITIVE_INFINITY, "inf"],
  [Number.NEGATIVE_INFINITY, "-inf"],
  [1e20, "100000000000000000000"],
  [1e21, "1e21"],
  [1e-6, "0.000001"],
  [-1.5e-7, "-1.5e-7"],
  [0.1, "0.1"],
])("%d is %s at either width, as in ClickHouse", (value, text) => {
  expect([print("float32", value), print("float64", value)]).toEqual([text, text]);
});

test("a Float64 has the digits that JavaScript gives it", () => {
  const matches = (value) => !isOrdinary(value) || print("float64", value) === likeJs(value);
  const powers = Array.from({ length: 2098 }, (_, i) => [2 ** (i - 1074), Number(`1e${i - 324}`), i * 5e-324]).flat();
  const edges = powers.flatMap((power) => [power, power * (1 + 2 ** -52), power * (1 - 2 ** -53)]);
  expect(edges.filter((value) => !matches(value))).toEqual([]);
  const decimals = fc
    .tuple(fc.maxSafeInteger(), fc.integer({ min: -30, max: 10 }))
    .map(([n, e]) => Number(`${n}e${e}`));
  fc.assert(fc.property(fc.oneof(fc.double(), decimals), matches), MANY);
});

test("a Float32 reads back, and would not with a digit less", () => {
  const isShortest = (value) => {
    const text = print("float32", value);
    const digits = text.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "").length;
    return Math.fround(text) === value && (digits === 1 || Math.fround(value.toPrecision(digits - 1)) !== value);
  };
  const powers = Array.from({ length: 277 }, (_, i) => 2 ** (i - 149));
  expect(powers.filter((value) => !isShortest(value))).toEqual([]);
  fc.assert(fc.property(fc.float().filter(isOrdinary), isShortest), MANY);
  expect([2 ** -149, 150994944, 1234567890].map((value) => print("float32", value))).toEqual([
    "1e-45",
    "150994940",
    "1234568000",
  ]);
});

test("dates, from the year 0 to 9999", () => {
  const property = fc.property(fc.integer({ min: -719528, max: 2932896 }), (days) => {
    return print("date", days) === isoOf(days * 86_400_000).slice(0, 10);
  });
  fc.assert(property, MANY);
  expect([-(2 ** 31), 11016, 2 ** 31 - 1].map((days) => print("date", days))).toEqual([
    "0000-01-01",
    "2000-02-29",
    "9999-12-31",
  ]);
});

test("times, before 1970 too", () => {
  fc.assert(fc.property(fc.nat(2 ** 32 - 1), (time) => print("dateTime", time) === isoOf(time * 1000).slice(0, 19)));
  const property = fc.property(fc.integer({ min: -6e13, max: 2e14 }), (ms) => {
    return print("dateTime64", BigInt(ms), 3) === isoOf(ms);
  });
  fc.assert(property, MANY);
  expect([0, 1, 8, 9].map((scale) => print("dateTime64", -1n, scale))).toEqual([
    "1969-12-31 23:59:59",
    "1969-12-31 23:59:59.9",
    "1969-12-31 23:59:59.99999999",
    "1969-12-31 23:59:59.999999999",
  ]);
  expect(print("dateTime64", -(2n ** 63n), 9)).toBe("1677-09-21 00:12:43.145224192");
  expect(print("dateTime64", -9n * 10n ** 18n, 3)).toBe("0000-01-01 00:00:00.000");
  expect(print("dateTime64", 9n * 10n ** 18n, 3)).toBe("9999-12-31 23:59:59.000");
});

test("Bool", () => {
  expect([print("bool", 0), print("bool", 1)]).toEqual(["false", "true"]);
});
