import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";
import { PortQueue } from "./port-queue.js";

// What is known of a port. Above these, it is bound to port `state - BOUND` on the other side.
const IDLE = 0;
const QUEUED = 1;
const FINISHED = 2;
const BOUND = 3;

/** A Resize that asks only one input for each waiting output, so that no more streams run than there are takers. */
export class StrictResize extends Processor {
  static readonly kind = "StrictResize";
  private readonly inputStates = this.state.words(this.inputs.length);
  private readonly outputStates = this.state.words(this.outputs.length);
  private readonly spareInputs = new PortQueue(this.state, this.inputs.length);
  private readonly waitingOutputs = new PortQueue(this.state, this.outputs.length);
  private readonly finishedInputs = this.state.number();
  private readonly finishedOutputs = this.state.number();
  private readonly isStarted = this.state.flag();

  prepare(updatedInputs: readonly number[], updatedOutputs: readonly number[]): Status {
    if (!this.isStarted.value) {
      this.isStarted.value = true;
      for (const port of this.inputs.keys()) this.spare(port);
    }
    for (const port of updatedOutputs) this.noteOutput(port);
    for (const port of updatedInputs) this.noteInput(port);

    for (let to = this.waitingOutputs.shift(); to !== undefined; to = this.waitingOutputs.shift()) {
      if (this.outputStates[to] !== FINISHED) this.bind(to);
    }
    if (this.finishedOutputs.value === this.outputs.length) return this.finish();
    if (this.finishedInputs.value === this.inputs.length) return this.finish();
    return this.spareInputs.length > 0 ? "PortFull" : "NeedData";
  }

  private bind(to: number): void {
    let from = this.spareInputs.shift();
    while (from !== undefined && this.inputStates[from] === FINISHED) from = this.spareInputs.shift();
    if (from === undefined) {
      this.retireOutput(to);
      return;
    }
    this.inputStates[from] = BOUND + to;
    this.outputStates[to] = BOUND + from;
    this.inputs[from]!.setNeeded();
    this.noteInput(from);
  }

  private noteOutput(port: number): void {
    const output = this.outputs[port]!;
    const state = this.outputStates[port]!;
    if (state === FINISHED) return;
    if (output.isFinished()) {
      this.retireOutput(port);
      // A chunk that was meant for this output stays in its port, for whichever output is bound to it next.
      if (state >= BOUND) this.spare(state - BOUND);
    } else if (state === IDLE && output.canPush()) {
      this.enqueueOutput(port);
    }
  }

  private noteInput(port: number): void {
    const input = this.inputs[port]!;
    const state = this.inputStates[port]!;
    if (state === FINISHED) return;
    if (input.isFinished()) {
      this.inputStates[port] = FINISHED;
      this.finishedInputs.value++;
      if (state >= BOUND) this.enqueueOutput(state - BOUND);
    } else if (state >= BOUND && input.hasData()) {
      this.outputs[state - BOUND]!.push(input.pullData(true));
      this.outputStates[state - BOUND] = IDLE;
      this.spare(port);
      this.noteInput(port);
    }
  }

  private spare(port: number): void {
    this.inputs[port]!.setNotNeeded();
    this.inputStates[port] = QUEUED;
    this.spareInputs.push(port);
  }

  private enqueueOutput(port: number): void {
    this.outputStates[port] = QUEUED;
    this.waitingOutputs.push(port);
  }

  private retireOutput(port: number): void {
    this.outputs[port]!.finish();
    this.outputStates[port] = FINISHED;
    this.finishedOutputs.value++;
  }
}
