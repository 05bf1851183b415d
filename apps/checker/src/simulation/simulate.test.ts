import fc from "fast-check";
import { expect, test } from "vitest";
import { Violation } from "../invariants/ledger.js";
import { search } from "../search/search.js";
import { PLANTED_FAULTS } from "./faults.js";
import { scenarios } from "./scenario.js";
import { simulate, simulateMany } from "./simulate.js";
import { Simulator } from "./simulator.js";

const simulator = await Simulator.load();

test("generated scenarios keep all 16 invariants", () => {
  expect(simulateMany(simulator, { seed: 1, runs: 200 })).toBeGreaterThan(100_000);
});

test("a seed gives the same run each time", () => {
  for (const scenario of fc.sample(scenarios, { seed: 2, numRuns: 10 })) {
    const [first, second] = [0, 1].map(() => {
      const { machine, world } = simulate(simulator, scenario, 3);
      return [machine.stepCount, world.runs.map(({ rows }) => rows)];
    });
    expect(second).toEqual(first);
  }
});

test("only constructors perform atomic operations at which no switch is possible", () => {
  const sites = new Set();
  for (const scenario of fc.sample(scenarios, { seed: 4, numRuns: 30 })) {
    const { unswitched } = simulate(simulator, scenario, 5).machine;
    for (const site of unswitched.keys()) sites.add(site);
    // Laying out a query is a constructor's work, and expanding it is not.
    expect(unswitched.get("GraphLog.takeNumbers")).toBe(scenario.queries.length);
  }
  expect([...sites].sort()).toEqual([
    "Account.publishedItems",
    "Board.changeActivity",
    "GraphLog.append",
    "GraphLog.takeNumbers",
    "Mutex.lock",
    "Mutex.unlock",
    "SharedState.bytes",
    "addToList",
  ]);
});

/** The invariant that `check` finds broken. */
function brokenBy(check) {
  try {
    check();
    return "none";
  } catch (error) {
    return error instanceof Violation ? error.invariant : error;
  }
}

test.each(Object.entries(PLANTED_FAULTS))("the simulator and the search each catch %s", async (_, fault) => {
  const faulty = await Simulator.load(fault);
  const playSchedules = () => {
    for (let seed = 0; seed < 2000; seed++) simulate(faulty, fault.smallCase, seed);
  };
  expect(fault.breaks).toContain(brokenBy(playSchedules));
  expect(fault.breaks).toContain(brokenBy(() => search(faulty, fault.smallCase, { preemptions: 1 })));
});
