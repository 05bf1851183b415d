import fc from "fast-check";
import type { Actor } from "../machine/machine.js";
import { type Scenario, scenarios } from "./scenario.js";
import type { Simulation, Simulator } from "./simulator.js";

/** Numbers in [0, 1), from a counter put through a mixing function. */
function randomFrom(seed: number): () => number {
  let counter = seed;
  return () => {
    counter = (counter + 0x9e3779b9) | 0;
    let bits = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

/**
 * Plays a scenario to its end, in the order that the seed gives. Besides switching at random, it now and then takes a
 * thread off its core for hundreds of steps, as most races need one thread to stand still at just the wrong place.
 */
export function simulate(simulator: Simulator, scenario: Scenario, seed: number): Simulation {
  const random = randomFrom(seed);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)]!;
  const switchChance = pick([1, 0.5, 0.1, 0.02]);
  const suspensionChance = pick([0, 0.003, 0.02, 0.1]);
  const longestSuspension = pick([30, 200, 1000]);

  const simulation = simulator.begin(scenario);
  const { machine } = simulation;
  const suspendedUntil = machine.threads.map(() => 0);
  let actor: Actor | undefined;
  for (let choices = simulation.choices(); choices.length > 0; choices = simulation.choices()) {
    const onCore = choices.filter(({ thread }) => suspendedUntil[thread]! <= machine.stepCount);
    if (!actor || !onCore.includes(actor) || random() < switchChance)
      actor = pick(onCore.length > 0 ? onCore : choices);
    machine.advance(actor);
    if (random() < suspensionChance) suspendedUntil[actor.thread] = machine.stepCount + random() * longestSuspension;
  }
  return simulation;
}

export interface Campaign {
  readonly seed: number;
  readonly runs: number;
  /** From a failure's report: goes straight to that case. */
  readonly path?: string | undefined;
  readonly shrinks?: boolean | undefined;
}

/** Simulates generated scenarios, and returns how many steps they took. A failure's message has its seed and path. */
export function simulateMany(simulator: Simulator, { seed, runs, path = "", shrinks = true }: Campaign): number {
  let steps = 0;
  const property = fc.property(scenarios, fc.noShrink(fc.integer()), (scenario, schedule) => {
    steps += simulate(simulator, scenario, schedule).machine.stepCount;
  });
  fc.assert(property, {
    ...{ seed, path, numRuns: runs, endOnFailure: !shrinks, unbiased: true },
    reporter({ failed, counterexample, counterexamplePath, errorInstance: cause }) {
      if (!failed) return;
      const replay = `npm run check -- simulate --seed=${seed} --path=${counterexamplePath}`;
      const problem = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`${problem}\nScenario and schedule: ${JSON.stringify(counterexample)}\nReplay: ${replay}`, {
        cause,
      });
    },
  });
  return steps;
}
