import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** Gives every chunk to every open output, in step: it reads a chunk only when all of them can take it. */
export class Fork extends Processor {
  static readonly kind = "Fork";
  private readonly input = this.inputs[0]!;

  prepare(): Status {
    const { input } = this;
    const open = this.outputs.filter((output) => !output.isFinished());
    if (open.length === 0 || input.isFinished()) return this.finish();
    if (!open.every((output) => output.canPush())) {
      input.setNotNeeded();
      return "PortFull";
    }
    input.setNeeded();
    if (!input.hasData()) return "NeedData";

    const chunk = input.pull(true);
    for (const output of open) output.push(chunk.retain());
    chunk.release();
    return input.isFinished() ? this.finish() : "PortFull";
  }
}
