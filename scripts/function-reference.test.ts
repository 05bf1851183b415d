import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { functionReference, REFERENCE_PAGE } from "./function-reference.js";

test("docs/functions.md is what write-function-reference.ts makes", () => {
  expect(readFileSync(REFERENCE_PAGE, "utf8")).toBe(functionReference());
});
