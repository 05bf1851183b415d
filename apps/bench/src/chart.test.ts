import { expect, test } from "vitest";
import { ratioChart } from "./chart.js";

test("a win and a loss by the same factor are equally long, on opposite sides", () => {
  const svg = ratioChart("Race", [
    { name: "slow", ratio: 2 },
    { name: "fast", ratio: 0.5 },
  ]);
  const [win, loss] = Array.from(svg.matchAll(/M(\d+) \d+H(\d+)/g), ([, from, to]) => to - from);
  expect(win).toBeLessThan(0);
  expect(loss).toBe(-win);
});

test("names stay text", () => {
  expect(ratioChart("<a>", [{ name: "x&y", ratio: 1 }])).not.toMatch(/<a>|x&y/);
});
