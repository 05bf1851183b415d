import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** Gives every chunk to every open output. It holds one chunk, and serves each output as that one frees up. */
export class Copy extends Processor {
  static readonly kind = "Copy";
  private readonly input = this.inputs[0]!;
  private readonly held = this.state.payload(this.input.header);
  private readonly isServed = this.state.words(this.outputs.length);

  prepare(): Status {
    const { input, outputs, held } = this;
    for (;;) {
      if (!held.isEmpty && !this.serve()) return "PortFull";
      if (input.isFinished() || outputs.every((output) => output.isFinished())) return this.finish();
      if (!outputs.some((output) => !output.isFinished() && output.canPush())) {
        input.setNotNeeded();
        return "PortFull";
      }
      input.setNeeded();
      if (!input.hasData()) return "NeedData";
      held.put(input.pull(true));
      this.isServed.fill(0);
    }
  }

  /** Offers the chunk in hand, and returns whether every open output has now had it. */
  private serve(): boolean {
    let isOwed = false;
    for (const [port, output] of this.outputs.entries()) {
      if (!this.isServed[port] && !output.isFinished()) {
        if (!output.canPush()) {
          isOwed = true;
          continue;
        }
        output.push(this.held.peek().retain());
        this.isServed[port] = 1;
      }
      // An output that has had the last chunk need not wait for the others.
      if (this.input.isFinished()) output.finish();
    }
    if (!isOwed) this.held.clear();
    return !isOwed;
  }
}
