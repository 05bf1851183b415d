import { expect, test } from "vitest";
import { faultOfImport } from "./layers.js";

test("a package imports downwards only, and only what it declares", () => {
  const declared = ["@millrace/chunk", "@millrace/executor"];
  expect(faultOfImport("graph", "@millrace/chunk/internal", declared)).toBeUndefined();
  expect(faultOfImport("graph", "../ports.js", declared)).toBeUndefined();
  expect(faultOfImport("graph", "@millrace/executor", declared)).toMatch(/against the layers/);
  expect(faultOfImport("graph", "@millrace/port", declared)).toMatch(/not among/);
  expect(faultOfImport("graph", "../../executor/src/lane.js", declared)).toMatch(/another package/);
});
