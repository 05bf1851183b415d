import { CALLER_THREAD } from "@millrace/chunk/internal";
import type { Hash } from "../machine/hash.js";
import type { Actor, Footprint } from "../machine/machine.js";
import type { Scenario } from "../simulation/scenario.js";
import type { Simulation, Simulator } from "../simulation/simulator.js";
import { Fingerprints } from "./fingerprint.js";

export interface SearchOptions {
  /** How often a schedule may switch away from an actor that could go on. Without it, every schedule is covered. */
  readonly preemptions?: number | undefined;
  /** Leaves out the schedules in which a worker runs while the caller could. */
  readonly isCallerFirst?: boolean | undefined;
  /** The search gives up after this many states. */
  readonly maxStates?: number | undefined;
  /** Turned off only to check that they lose no state. */
  readonly usesSleepSets?: boolean | undefined;
}

export interface SearchResult {
  readonly states: number;
  /** How many times it started from the beginning. */
  readonly runs: number;
  /** False if it gave up. */
  readonly isComplete: boolean;
}

/** A step that need not be tried, for it was tried earlier and nothing since could have changed what it does. */
interface Sleeper {
  readonly id: string;
  readonly thread: number;
  readonly footprint: Footprint;
}

/** A state on the current path. */
interface Frame {
  /** The actors to try from here. The first is the one being tried. */
  readonly untried: string[];
  readonly sleepers: Sleeper[];
  readonly histories: readonly { readonly history: Hash; readonly entries: readonly Hash[] }[];
  readonly preemptionsLeft: number;
  /** The actor that came here and could go on. Any other costs a preemption. */
  readonly incumbent: string | undefined;
}

const idOf = ({ thread, name }: Actor): string => `${thread}:${name}`;

function conflict(a: Sleeper, b: Sleeper): boolean {
  if (a.thread === b.thread) return true;
  for (const access of a.footprint) {
    if (b.footprint.has(~access) || (access < 0 && b.footprint.has(access))) return true;
  }
  return false;
}

/**
 * Tries a scenario's schedules depth first, and throws the first violation. A state cannot be copied, so each branch
 * replays the path to it. A state that was seen before ends the branch. Without a bound, sleep sets also skip most
 * orders of steps that share no word; they still reach every state. With one, they would hide schedules within it.
 */
export function search(simulator: Simulator, scenario: Scenario, options: SearchOptions = {}): SearchResult {
  return new Search(simulator, scenario, options).run();
}

class Search {
  private readonly path: Frame[] = [];
  /** Without a bound: the actors that have always been asleep in that state. With one: the most preemptions left. */
  private readonly seen = new Map<number, readonly string[] | number>();
  private readonly bound: number;
  private readonly usesSleepSets: boolean;

  constructor(
    private readonly simulator: Simulator,
    private readonly scenario: Scenario,
    private readonly options: SearchOptions,
  ) {
    this.bound = options.preemptions ?? Infinity;
    this.usesSleepSets = this.bound === Infinity && options.usesSleepSets !== false;
  }

  run(): SearchResult {
    const { path, seen } = this;
    let runs = 0;
    do {
      runs++;
      this.descend();
      while (path.length > 0 && path.at(-1)!.untried.length <= 1) path.pop();
      path.at(-1)?.untried.shift();
    } while (path.length > 0 && seen.size < (this.options.maxStates ?? Infinity));
    return { states: seen.size, runs, isComplete: path.length === 0 };
  }

  /** Replays the path, takes the next choice at its end, and goes on until there is nothing new. */
  private descend(): void {
    const { path } = this;
    const simulation = this.simulator.begin(this.scenario);
    const { machine } = simulation;
    const fingerprints = new Fingerprints(this.simulator, simulation, this.scenario);
    const chosen = ({ untried }: Frame): Actor => machine.actors.find((actor) => idOf(actor) === untried[0])!;

    if (path.length === 0) path.push(frameOf(simulation, this.choices(simulation), [], this.bound, undefined));
    for (const frame of path.slice(0, -1)) machine.advance(chosen(frame));
    for (const [i, thread] of machine.threads.entries()) {
      const { history, entries } = path.at(-1)!.histories[i]!;
      Object.assign(thread, { history: history.copy(), entries });
    }

    for (let frame: Frame | undefined = path.at(-1); frame; ) {
      const actor = chosen(frame);
      const step = { id: idOf(actor), thread: actor.thread, footprint: machine.record(actor) };
      // A step that wakes an urgent caller holds back every worker, whatever words they use.
      const isBarrier = this.options.isCallerFirst && this.choices(simulation)[0]?.startsWith(`${CALLER_THREAD}:`);
      const sleepers = isBarrier ? [] : frame.sleepers.filter((sleeper) => !conflict(sleeper, step));
      if (this.usesSleepSets && !isBarrier) frame.sleepers.push(step);
      const left = frame.preemptionsLeft - Number(frame.incumbent !== undefined && frame.incumbent !== step.id);
      frame = this.arrive(simulation, fingerprints.take(), step, sleepers, left);
      if (frame) path.push(frame);
    }
  }

  private choices(simulation: Simulation): string[] {
    const choices = simulation.choices();
    const urgent = this.options.isCallerFirst ? choices.filter(({ thread }) => thread === CALLER_THREAD) : [];
    return (urgent.length > 0 ? urgent : choices).map(idOf);
  }

  /** The frame for a state, unless all that could follow it is covered already. */
  private arrive(
    simulation: Simulation,
    state: number,
    by: Sleeper,
    sleepers: Sleeper[],
    left: number,
  ): Frame | undefined {
    const choices = this.choices(simulation);
    const incumbent = choices.includes(by.id) ? by.id : undefined;
    const ordered = [...new Set(incumbent ? [incumbent, ...choices] : choices)];
    if (this.bound !== Infinity) {
      const key = state + (incumbent ? 1 + by.thread : 0);
      if (Number(this.seen.get(key) ?? -1) >= left) return undefined;
      this.seen.set(key, left);
      return choices.length > 0
        ? frameOf(simulation, left === 0 && incumbent ? [incumbent] : ordered, [], left, incumbent)
        : undefined;
    }
    const earlier = this.seen.get(state);
    const isOwed = (id: string): boolean => typeof earlier !== "object" || earlier.includes(id);
    const asleep = sleepers.filter(({ id }) => isOwed(id));
    this.seen.set(state, asleep.length > 0 ? asleep.map(({ id }) => id) : NOBODY);
    const untried = ordered.filter((id) => isOwed(id) && !asleep.some((sleeper) => sleeper.id === id));
    return untried.length > 0 ? frameOf(simulation, untried, asleep, left, incumbent) : undefined;
  }
}

const NOBODY: readonly string[] = [];

function frameOf(
  { machine }: Simulation,
  untried: string[],
  sleepers: Sleeper[],
  preemptionsLeft: number,
  incumbent: string | undefined,
): Frame {
  return {
    untried,
    sleepers,
    preemptionsLeft,
    incumbent,
    histories: machine.threads.map(({ history, entries }) => ({ history: history.copy(), entries })),
  };
}
