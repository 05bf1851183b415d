import { expect, test } from "vitest";
import { finishedEntry, isBlank, onOneLine } from "./entry.js";

test.each([
  "SELECT 1",
  "SELECT ';",
  "SELECT `a;",
  "SELECT 1 -- ;",
  "SELECT /* ;",
  "SELECT $$;",
  "SELECT 1; SELECT 2",
  "SELECT '\\G",
  "SELECT 1 -- \\G",
])("%j needs more lines", (text) => expect(finishedEntry(text)).toBeUndefined());

test.each([
  ["SELECT 1; -- done", false],
  ["SELECT 1; -- \\G", false],
  ["SELECT 1 \\G ", true],
  ["SELECT @;", false],
])("%j is finished", (text, isVertical) => expect(finishedEntry(text)).toMatchObject({ isVertical }));

test("comments alone are blank", () => {
  expect(["", " -- a", "/* a */", "/* a", "a"].map(isBlank)).toEqual([true, true, true, false, false]);
});

test.each([
  ["SELECT f(a), -- why\n  'x\n  y'\nFROM t;", "SELECT f(a), 'x\\n  y' FROM t;"],
  ["SELECT\n1\\G", "SELECT 1\\G"],
  ["SELECT $$a\nb$$;", undefined],
  ["INSERT INTO t FORMAT CSV\n1\n2\n;", undefined],
])("%j on one line is %j", (text, line) => expect(onOneLine(text)).toBe(line));
