import { parseType } from "@millrace/chunk";
import { Account, buildDatumColumn, type Datum, datumReader, Heap } from "@millrace/chunk/internal";
import { expect, test } from "vitest";
import { textConstant } from "../../expression/expr.js";
import { column, compileExpressions, datumExpr, datumOf, evaluateDatum, packed, unpacked } from "../../internal.js";

const heap = Heap.create(64 << 20);
const long = "x".repeat(40);

const ASCENDING: [string, Datum[]][] = [
  ["Int8", [-128, -1, 0, 127]],
  ["Nullable(UInt16)", [0, 255, 256, 65535, null]],
  ["Int64", [-(2n ** 63n), -1n, 0n, 256n, 2n ** 63n - 1n]],
  ["Float32", [-Infinity, -2, -1, -0, 0, 0.5, Infinity, NaN]],
  ["Nullable(Float64)", [-Infinity, -1e300, -0, 0, 5e-324, Infinity, NaN, null]],
  ["Nullable(Decimal(38, 2))", [-(10n ** 30n), -1n, 0n, 2n ** 63n, 2n ** 64n, null]],
  ["Nullable(String)", ["", "\0", "\0\0", "\x01", "\x02", long, `${long}\0${long}`, `${long}a`, "\xff", null]],
  ["Array(Nullable(Int32))", [[], [-1], [-1, 0], [-1, null], [0], [null]]],
  ["Array(Array(String))", [[], [[]], [[], []], [[""]], [["", long]], [["a"]]]],
  [
    "Tuple(a String, b Array(UInt8))",
    [
      ["", [9]],
      ["a", []],
      ["a", [0]],
      ["a\0", []],
    ],
  ],
  [
    "Map(String, Nullable(Date))",
    [
      [],
      [["a", 1]],
      [
        ["a", 1],
        ["b", null],
      ],
      [["b", 0]],
    ],
  ],
];

test.each(ASCENDING)("%s keeps its order when packed, and comes back", (name, data) => {
  const type = parseType(name);
  const account = Account.open(heap);
  const key = packed(column(0, type));
  const input = { rows: data.length, columns: [buildDatumColumn(account, type, data)] };
  const [keys, values] = compileExpressions(account, [key, unpacked(key, type)])(input).map((result) =>
    data.map((_, row) => datumReader(heap, result)(row)),
  );
  account.close();
  expect(values).toEqual(data);
  expect([...new Set(keys)].sort()).toEqual(keys);
});

test.each(ASCENDING)("a constant of type %s keeps its value", (name, data) => {
  for (const datum of data) {
    expect(datumOf(datumExpr(datum, parseType(name)))).toEqual(datum);
    expect(evaluateDatum(datumExpr(datum, parseType(name)), heap)).toEqual(datum);
  }
});

test("an empty string unpacks to the default", () => {
  const type = parseType("Tuple(Int32, Float64, Nullable(String), String, Array(UInt8))");
  expect(evaluateDatum(unpacked(textConstant(""), type), heap)).toEqual([0, 0, null, "", []]);
});
