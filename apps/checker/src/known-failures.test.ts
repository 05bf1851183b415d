// Ways in which executors of this design have failed. Each run is checked against every invariant and the oracle.
import { expect, test } from "vitest";
import { FAULT_SITES } from "./pipelines/plan.js";
import { lists, on } from "./search/cases.js";
import { simulate } from "./simulation/simulate.js";
import { Simulator } from "./simulation/simulator.js";

const simulator = await Simulator.load();
let seed = 0;

/** The query's run, under a schedule of its own. */
function play(workers, query) {
  return simulate(simulator, { ...on(workers, query), msPerClockReading: 0.3 }, seed++).world.runs[0];
}

/** Every pair of counts from 0 to 2. */
const PAIRS = [0, 1, 2].flatMap((a) => [0, 1, 2].map((b) => [a, b]));
const streamsOf = (lengths) => lists(lengths.map((length, i) => Array.from({ length }, (_, j) => [10 * i + j])));

/** Two inputs finish, and the outputs close, after each number of chunks. */
function playEveryEnding(router) {
  for (const lengths of PAIRS) {
    for (const chunks of router.kind === "concat" ? [[0], [1], [2], []] : PAIRS) {
      const run = play(2, { origin: streamsOf(lengths), stages: [router, { kind: "take", chunks }], sinks: {} });
      expect(run.error).toBeUndefined();
    }
  }
}

/** Cancels at every few steps up to `lastStep`. The schedule may hold a cancel back until the query has succeeded. */
function outcomesOfCancels(origin, lastStep, stride) {
  return Array.from({ length: lastStep / stride }, (_, i) => {
    return play(i % 3, { origin, interruption: { kind: "cancel", at: i * stride } }).error?.code;
  });
}

test.each(["fork", "copy"])("a %s behind a Concat is reported as stuck, and does not hang", (kind) => {
  for (const workers of [0, 1, 2]) {
    const stages = [{ kind, streams: 2 }, { kind: "concat" }];
    const { error } = play(workers, { origin: streamsOf([3]), stages, isStuck: true });
    expect(error.message).toMatch(/^Pipeline stuck\ndigraph/);
  }
});

test("Concat does not get stuck, whenever its inputs finish and its output closes", () => {
  playEveryEnding({ kind: "concat" });
});

test("StrictResize does not get stuck, whenever its inputs finish and its outputs close", () => {
  playEveryEnding({ kind: "strictResize", streams: 2 });
});

test("Resize lists no output as free while it is occupied, twice over, or after it closed", () => {
  playEveryEnding({ kind: "resize", streams: 2 });
});

test("DelayedPorts leaves no port open, whenever its outputs close", () => {
  playEveryEnding({ kind: "delay", main: 1 });
});

test.each([true, false])("LIMIT stops endless streams of which only one has rows (limit first: %s)", (isLimitFirst) => {
  for (const workers of [2, 3]) {
    expect(play(workers, { origin: { kind: "needle", streams: 2, limit: 1, isLimitFirst } }).rows).toEqual([[7]]);
  }
});

test.each([0, 1, 2])("endless streams do not starve the last one, with %i workers", (workers) => {
  for (const placement of ["movable", "pinned"]) {
    const origin = { kind: "needle", streams: 4, limit: 1, isLimitFirst: true, placement };
    // The clock stands still, so the end of a time slice cannot come to the rescue.
    expect(simulate(simulator, on(workers, { origin }), seed++).world.runs[0].rows).toEqual([[7]]);
  }
});

test("nothing hangs with all threads idle when a worker leaves, however late", () => {
  const outcomes = new Set();
  for (let workerDiesAt = 0; workerDiesAt < 400; workerDiesAt += 10) {
    for (const placement of ["movable", "pinned"]) {
      const query = { origin: lists([[[1]]], { placement }), sinks: {} };
      const scenario = { ...on(1, query), workerDiesAt, msPerClockReading: 5 };
      outcomes.add(simulate(simulator, scenario, seed++).world.runs[0].error?.code);
    }
  }
  expect(outcomes).toEqual(new Set([undefined, "WORKER_DIED"]));
});

test("a cancel anywhere in an expanding run reaches the new processors, and frees them", () => {
  const inner = { kind: "expand", parts: [{ origin: lists([[[1]]], { hasHooks: true }) }], hasHooks: true };
  expect(outcomesOfCancels({ kind: "expand", parts: [{ origin: inner }] }, 400, 4)).toContain("QUERY_WAS_CANCELLED");
});

test.each(FAULT_SITES)("a throw from %s leaves nobody waiting on a full queue", (site) => {
  const traits = { hasHooks: true, waitsOn: "promise", fault: { site, after: site === "expandPipeline" ? 0 : 3 } };
  const isHook = ["onCancel", "onUpdatePorts", "dispose"].includes(site);
  for (const placement of ["movable", "pinned", "caller"]) {
    const part = { origin: streamsOf([8]), stages: [{ kind: "map", ...traits, placement }] };
    const faulty = site === "constructor" ? { fault: { site, after: 0 } } : traits;
    const origin = { kind: "expand", parts: [{ origin: streamsOf([3]) }, part], ...faulty, placement };
    const interruption = isHook ? { kind: "cancel", at: 100_000 } : undefined;
    const { error } = play(2, { origin, stallsAfter: 0, interruption });
    expect(isHook ? ["QUERY_WAS_CANCELLED", "PLANTED_ERROR"] : ["PLANTED_ERROR"]).toContain(error.code);
  }
});

test("a cancel before, during or after start-up is honoured, and is not taken for a stuck pipeline", () => {
  expect(outcomesOfCancels(streamsOf([1, 1]), 100, 2)).toContain("QUERY_WAS_CANCELLED");
});
