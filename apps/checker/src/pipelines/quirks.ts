import type { Processor, ProcessorContext } from "@millrace/graph";
import { type Awaitable, type FlagCell, LATCH_BYTES, Latch, type NumberCell } from "@millrace/graph/internal";
import type { FaultSite, Traits } from "./plan.js";

export const PLANTED_ERROR = "PLANTED_ERROR";

/** The world that test processors wait for. The simulator puts its own in place. */
export const outside = {
  promise(error: Error | undefined): PromiseLike<unknown> {
    return new Promise((resolve, reject) => setImmediate(() => (error ? reject(error) : resolve(undefined))));
  },
  /** Told of each wait on a latch. On real threads the caller fires them all, again and again. */
  expectFiring(_latch: number, _account: number): void {},
  /** Told of each throw. */
  noteFault(_site: FaultSite, _account: number): void {},
};

/** Gives a processor its traits. Declare it as a field, for it has cells in the processor's state. */
export class Quirks {
  private readonly calls: NumberCell;
  private readonly hasWaited: FlagCell;
  private readonly latch: Latch | undefined;

  constructor(
    processor: Processor,
    private readonly context: ProcessorContext<Traits>,
  ) {
    const { state, account, options } = context;
    this.calls = state.number();
    this.hasWaited = state.flag();
    if (options.waitsOn === "latch") this.latch = new Latch(account.heap, state.bytes(LATCH_BYTES));
    if (options.hasHooks) {
      // Hooks may overlap other calls or outlive the heap, so they count nothing.
      for (const hook of ["onCancel", "onUpdatePorts", "dispose"] as const) {
        processor[hook] = () => options.fault?.site === hook && this.fail(hook);
      }
    }
    if (options.fault) this.sabotage(processor);
    this.reach("constructor");
  }

  /** Throws if the fault is here, and due. */
  reach(site: FaultSite): void {
    if (this.isDue(site)) this.fail(site);
  }

  /** Something to wait on at every other call, if the processor waits at all. */
  pause(): Awaitable | undefined {
    if (!this.context.options.waitsOn) return undefined;
    this.hasWaited.value = !this.hasWaited.value;
    if (!this.hasWaited.value) return undefined;
    if (!this.latch) return outside.promise(this.isDue("promise") ? plantedError() : undefined);
    outside.expectFiring(this.latch.address, this.context.account.address);
    return this.latch;
  }

  private sabotage(processor: Processor): void {
    const { prepare, work, schedule } = processor;
    processor.prepare = (inputs, outputs) => {
      this.reach("prepare");
      return prepare.call(processor, inputs, outputs);
    };
    processor.work = () => {
      this.reach("work");
      work.call(processor);
    };
    processor.schedule = () => {
      this.reach("schedule");
      return schedule.call(processor);
    };
  }

  private isDue(site: FaultSite): boolean {
    const { fault } = this.context.options;
    return fault?.site === site && this.calls.value++ >= fault.after;
  }

  private fail(site: FaultSite): never {
    outside.noteFault(site, this.context.account.address);
    throw plantedError();
  }
}

/** It is stored in the heap, so it has no stack, which would tell two equal states apart. */
function plantedError(): Error {
  return Object.assign(new Error("A planted error"), { code: PLANTED_ERROR, stack: "" });
}
