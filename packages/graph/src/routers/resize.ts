import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";
import { PortQueue } from "./port-queue.js";

// What is known of a port.
const IDLE = 0;
const QUEUED = 1;
const FINISHED = 2;

/** Passes chunks from any input to any output, first come first served. Their order is lost. */
export class Resize extends Processor {
  static readonly kind = "Resize";
  private readonly inputStates = this.state.words(this.inputs.length);
  private readonly outputStates = this.state.words(this.outputs.length);
  private readonly fullInputs = new PortQueue(this.state, this.inputs.length);
  private readonly freeOutputs = new PortQueue(this.state, this.outputs.length);
  private readonly finishedInputs = this.state.number();
  private readonly finishedOutputs = this.state.number();
  private readonly isReading = this.state.flag();

  prepare(updatedInputs: readonly number[], updatedOutputs: readonly number[]): Status {
    for (const port of updatedOutputs) this.noteOutput(port);
    if (this.finishedOutputs.value === this.outputs.length) return this.finish();
    if (!this.isReading.value && this.freeOutputs.length > 0) {
      this.isReading.value = true;
      for (const input of this.inputs) input.setNeeded();
    }
    for (const port of updatedInputs) this.noteInput(port);

    while (this.fullInputs.length > 0 && this.freeOutputs.length > 0) {
      const to = this.freeOutputs.shift()!;
      // An output that closed while it waited must not swallow a chunk.
      if (this.outputStates[to] === FINISHED) continue;
      const from = this.fullInputs.shift()!;
      this.outputs[to]!.push(this.inputs[from]!.pullData());
      this.outputStates[to] = IDLE;
      this.inputStates[from] = IDLE;
      this.noteInput(from);
    }
    if (this.finishedInputs.value === this.inputs.length) return this.finish();
    return this.freeOutputs.length > 0 ? "NeedData" : "PortFull";
  }

  private noteOutput(port: number): void {
    const output = this.outputs[port]!;
    if (this.outputStates[port] === FINISHED) return;
    if (output.isFinished()) {
      this.outputStates[port] = FINISHED;
      this.finishedOutputs.value++;
    } else if (this.outputStates[port] === IDLE && output.canPush()) {
      this.outputStates[port] = QUEUED;
      this.freeOutputs.push(port);
    }
  }

  private noteInput(port: number): void {
    const input = this.inputs[port]!;
    if (this.inputStates[port] !== IDLE) return;
    if (input.isFinished()) {
      this.inputStates[port] = FINISHED;
      this.finishedInputs.value++;
    } else if (input.hasData()) {
      this.inputStates[port] = QUEUED;
      this.fullInputs.push(port);
    }
  }
}
