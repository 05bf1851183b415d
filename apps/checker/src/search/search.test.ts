import { expect, test } from "vitest";
import { Simulator } from "../simulation/simulator.js";
import { CASES, lists, on } from "./cases.js";
import { search } from "./search.js";

const simulator = await Simulator.load();

test("every schedule of one chunk, a worker and the caller keeps the invariants", () => {
  expect(search(simulator, CASES["one-chunk"].scenario)).toMatchObject({ isComplete: true });
});

test("sleep sets save runs and lose no state", () => {
  const scenario = on(1, { origin: lists([[]]), sinks: { fault: { site: "constructor", after: 0 } } });
  const [reduced, plain] = [true, false].map((usesSleepSets) => search(simulator, scenario, { usesSleepSets }));
  expect(reduced.states).toBe(plain.states);
  expect(reduced.runs).toBeLessThan(plain.runs);
});

test("a search that gives up says so", () => {
  expect(search(simulator, CASES.resize.scenario, { maxStates: 10 })).toMatchObject({ isComplete: false });
});
