import { parseType, toHeader } from "@millrace/chunk";
import { Account, readColumn, writeBatch } from "@millrace/chunk/internal";
import { expect, test } from "vitest";
import { heap } from "../../../../test-support/pipelines.js";
import { call, column, compileExpressions } from "../internal.js";

function run(expr, input, { fn, isCancelled = () => false }) {
  const account = Account.open(heap);
  try {
    const program = compileExpressions(account, [expr], { resolve: () => fn, runUserCode: (it) => it(), isCancelled });
    const rows = writeBatch(account, toHeader({ x: "UInt32" }), { x: input });
    return Array.from(readColumn(heap, program(rows)[0], input.length, { int64: "bigint" }));
  } finally {
    account.close();
  }
}

const x = column(0, parseType("UInt32"));

/** What a function that returns `results`, one for each row, leaves in a column of this type. */
function stored(returns, results) {
  const user = { name: "f", args: [x.type], returns: parseType(returns), per: "row", code: { source: "" } };
  const seen = [];
  const values = run(call(user, [x]), [...results.keys()], { fn: (row) => results[seen.push(row) - 1] });
  expect(seen).toEqual([...results.keys()]);
  return values;
}

test("a result that is not a plain number is converted, and the rows after it are each called once", () => {
  expect(stored("Nullable(Float64)", [0.5, null, 3n, undefined, -0])).toEqual([0.5, null, 3, null, -0]);
  expect(stored("Int8", [-128, true, 5n, 127])).toEqual([-128, 1, 5, 127]);
  expect(stored("UInt64", [1, 2n ** 63n])).toEqual([1n, 2n ** 63n]);
});

test.each([
  ["UInt8", 256],
  ["Int32", 0.5],
  ["Int32", Number.NaN],
  ["Float64", "1"],
  ["Float64", null],
])("%s refuses the result %o", (type, value) => {
  expect(() => stored(type, [1, value])).toThrow(expect.objectContaining({ code: "TYPE_MISMATCH" }));
});

test("a built-in function over values notices a cancel within a chunk", () => {
  let polls = 0;
  const expr = call("soundex", [call("toString", [x])]);
  const attempt = () => run(expr, new Uint32Array(10_000), { isCancelled: () => ++polls > 2 });
  expect(attempt).toThrow(expect.objectContaining({ code: "QUERY_WAS_CANCELLED" }));
  expect(polls).toBe(3);
});
