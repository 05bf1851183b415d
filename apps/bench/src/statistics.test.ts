import { expect, test } from "vitest";
import { median, score } from "./statistics.js";

test("the median is the middle value by size, or the mean of the middle two", () => {
  expect(median([7])).toBe(7);
  expect(median([100, 9, 20])).toBe(20);
  expect(median([4, 1, 1000, 2])).toBe(3);
});

test("the score is the geometric mean, and there is none of nothing", () => {
  expect(score([0.5, 2])).toBeCloseTo(1, 12);
  expect(score([1, 3, 9])).toBeCloseTo(3, 12);
  expect(score([])).toBeUndefined();
});
