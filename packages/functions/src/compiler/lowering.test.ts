import { dataType } from "@millrace/chunk/internal";
import { expect, test } from "vitest";
import { valuesOf } from "../../../../test-support/expressions.js";
import { call, column, type Expr, literalOf } from "../internal.js";
import { Lowering } from "./lowering.js";

const f = (name: string, ...args: (Expr | bigint)[]) =>
  call(
    name,
    args.map((arg) => (typeof arg === "bigint" ? literalOf(arg) : arg)),
  );
const over = (build: (x: Expr) => Expr) =>
  valuesOf(
    { x: "Nullable(UInt8)" },
    [0, 1, 5, null].map((x) => ({ x })),
    build,
  );
const tenOver = (x: Expr) => f("intDiv", 10n, x);

test("an operation fails only on the rows that reach it", () => {
  expect(() => over(tenOver)).toThrow("Division by zero");
  expect(() => over((x) => f("if", f("less", x, 5n), tenOver(x), 0n))).toThrow("Division by zero");
  expect(over((x) => f("if", f("equals", x, 0n), 0n, tenOver(x)))).toEqual([0, 10, 2, null]);
  expect(over((x) => f("and", x, tenOver(x)))).toEqual([0, 1, 1, null]);
  expect(over((x) => f("or", f("not", x), f("equals", tenOver(x), 2n)))).toEqual([1, 0, 1, null]);
  expect(over((x) => f("multiIf", f("not", x), 7n, f("equals", tenOver(x), 2n), 8n, 9n))).toEqual([7, 9, 8, 9]);
  expect(over((x) => f("coalesce", x, tenOver(f("ifNull", x, 2n))))).toEqual([0, 1, 5, 5]);
});

test("a guard covers the branches inside its own", () => {
  expect(over((x) => f("if", x, f("if", f("less", x, 5n), tenOver(x), 1n), 0n))).toEqual([0, 10, 1, 0]);
});

test("a function over values sees only the rows that reach it", () => {
  const rows = ["YQ==", "?", null].map((text) => ({ text }));
  const decoded = (guard: string) =>
    valuesOf({ text: "Nullable(String)" }, rows, (text) =>
      f("if", f("equals", text, literalOf(guard)), text, f("base64Decode", text)),
    );
  expect(decoded("?")).toEqual(["a", "?", null]);
  expect(() => decoded("!")).toThrow("Base64");
});

test("a constant that fails is harmless in a branch that no row takes", () => {
  expect(over((x) => f("if", f("greater", x, 9n), f("intDiv", 1n, 0n), 3n))).toEqual([3, 3, 3, 3]);
});

test("a guarded use does not hide an unguarded one", () => {
  const build = (x: Expr) => {
    const shared = tenOver(x);
    return f("plus", f("if", x, shared, 0n), shared);
  };
  expect(() => over(build)).toThrow("Division by zero");
});

test("equal subexpressions become one node, unless they are volatile", () => {
  const lowering = new Lowering(() => undefined);
  const x = column(0, dataType("UInt8"));
  const build = (n: bigint) => f("multiply", f("plus", x, n), x);
  expect(lowering.lower(build(1n))).toBe(lowering.lower(build(1n)));
  expect(lowering.lower(build(1n))).not.toBe(lowering.lower(build(2n)));
  expect(lowering.lower(f("in", x, 1n))).not.toBe(lowering.lower(f("in", x, 2n)));
  expect(lowering.lower(f("rand"))).not.toBe(lowering.lower(f("rand")));
});

test("CASE computes a volatile subject once", () => {
  const rows = Array.from({ length: 200 }, () => ({ x: 2 }));
  const build = (x: Expr) => f("caseWithExpression", f("modulo", f("rand"), x), 0n, 1n, 1n, 1n, 0n);
  expect(valuesOf({ x: "UInt8" }, rows, build)).toEqual(rows.map(() => 1));
});

test("a chain of 1,000 ORs compiles, flat or nested, and still short-circuits", () => {
  const terms = (x: Expr) => [
    ...Array.from({ length: 999 }, (_, n) => f("equals", x, BigInt(2 * n))),
    f("equals", tenOver(x), 2n),
  ];
  expect(over((x) => call("or", terms(x)))).toEqual([1, 0, 1, null]);
  expect(over((x) => terms(x).reduce((chain, term) => f("or", chain, term)))).toEqual([1, 0, 1, null]);
});
