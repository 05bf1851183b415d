import { expect, test } from "vitest";
import { findDifference } from "./answers.js";

test.each([
  ["Float64", "1000", "1000.0000001", true],
  ["Nullable(Float64)", "-1e21", "-1.0000000001e21", true],
  ["Float64", "nan", "nan", true],
  ["Float64", "1000", "1000.00001", false],
  ["Float64", "inf", "-inf", false],
  ["Float64", "0", "", false],
  ["Nullable(Float64)", "\\N", "0", false],
  ["Int64", "9007199254740993", "9007199254740992", false],
  ["Decimal(38, 2)", "123456789012.34", "123456789012.35", false],
  ["String", "1.0", "1", false],
])("%s %j against %j: equal is %s", (type, expected, actual, equal) => {
  const reference = { text: `key\t${expected}\n`, columnTypes: ["String", type] };
  expect(findDifference(reference, `key\t${actual}\n`) === undefined).toBe(equal);
});

test.each(["", "1\n", "2\n1\n", "1\n2", "1\n2\n3\n", "1\n2\n\n", "1\n2\t2\n"])("%j has another shape", (text) => {
  expect(findDifference({ text: "1\n2\n", columnTypes: ["Float64"] }, text)).toMatch(/^row \d is .* where ClickHouse/);
});
