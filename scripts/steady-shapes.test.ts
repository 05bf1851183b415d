import { expect, test } from "vitest";
import { withSteadyShapes } from "./steady-shapes.js";

test("changes the literals that add to a spread, nested ones too", () => {
  expect(withSteadyShapes("f({ ...{ ...a, b }, c: [{ ...d, ...e }] })")).toBe(
    "f({ ...null,...{ ...null,...a, b }, c: [{ ...null,...d, ...e }] })",
  );
});

test("leaves alone plain copies, patterns, arrays and text", () => {
  const code = 'const { ...rest } = { ...a }; f({ b, ...c }, [...d, e], "{ ...a, b }", /{...a,b}/);';
  expect(withSteadyShapes(code)).toBe(code);
});
