import { createRequire } from "node:module";
import type { Heap } from "@millrace/chunk/internal";
import { BLOCKS_START, CONTROL_START } from "../../../../packages/chunk/src/heap/layout.js";
import { watchInvariants } from "../invariants/all.js";
import { Ledger } from "../invariants/ledger.js";
import { type Actor, Machine } from "../machine/machine.js";
import { Runtime } from "../machine/runtime.js";
import { Spies } from "../machine/spies.js";
import { StableClones } from "../machine/stable-clones.js";
import { bundle, type Patch } from "../rewrite/bundle.js";
import { rewrite } from "../rewrite/rewriter.js";
import type { Scenario } from "./scenario.js";
import type * as subject from "./subject.js";

export type Subject = typeof subject;

const HEAP_BYTES = 8 << 20;

/** The rewritten product and a memory to run it in. It plays one simulation at a time. */
export class Simulator {
  readonly spies = new Spies();
  /** The end of the memory that the current simulation has used. */
  usedUpTo = BLOCKS_START;
  private readonly heaps: Heap[];

  static async load(patch?: Patch): Promise<Simulator> {
    const runtime = new Runtime();
    const module: { exports?: Subject } = {};
    const code = `${rewrite(await bundle("simulation/subject.ts", patch))}\n//# sourceURL=rewritten.js`;
    const clones = new StableClones();
    const load = (name: string): unknown => (name === "node:v8" ? clones : createRequire(import.meta.url)(name));
    new Function("$", "module", "require", code)(runtime, module, load);
    return new Simulator(module.exports!, runtime, clones);
  }

  private constructor(
    readonly subject: Subject,
    private readonly runtime: Runtime,
    private readonly clones: StableClones,
  ) {
    this.heaps = [subject.Heap.create(HEAP_BYTES)];
  }

  begin(scenario: Scenario): Simulation {
    const { subject, spies, heaps } = this;
    const heap = heaps[0]!;
    while (heaps.length <= scenario.workers) heaps.push(new subject.Heap(heap.memory, heaps.length));
    for (const { accounts } of heaps) accounts.clear();
    heap.i32.fill(0, CONTROL_START >>> 2, this.usedUpTo >>> 2);
    heap.allocator.reset();
    this.usedUpTo = BLOCKS_START;
    this.clones.clear();
    spies.clear();
    spies.watch(subject.Allocator, "take", (_, size: number) => (address: number) => {
      this.usedUpTo = Math.max(this.usedUpTo, address + size);
    });

    const machine = new Machine(heap.i32, 1 + scenario.workers, spies);
    this.runtime.hardware = machine;
    const ledger = new Ledger(subject, spies, machine, new subject.World(machine, heaps, scenario));
    watchInvariants(ledger);
    return new Simulation(ledger);
  }
}

/** One run of a scenario, under the checks. A broken invariant throws a `Violation` at the end of the step. */
export class Simulation {
  readonly machine: Machine;
  readonly world: subject.World;

  constructor(private readonly ledger: Ledger) {
    this.machine = ledger.machine;
    this.world = ledger.world;
  }

  /** Who may take the next step. When nobody can, the run is over, and its outcome is checked. */
  choices(): Actor[] {
    const { ledger, machine } = this;
    if (machine.isBetweenTurns) ledger.announce("betweenTurns");
    const choices = ledger.violation ? [] : machine.choices();
    if (choices.length === 0) ledger.announce("end");
    if (ledger.violation) throw ledger.violation;
    return choices;
  }
}
