import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** Drains its inputs one after another. An input is not asked for anything until its turn. */
export class Concat extends Processor {
  static readonly kind = "Concat";
  private readonly output = this.outputs[0]!;
  private readonly current = this.state.number();

  prepare(): Status {
    const { output, current } = this;
    if (output.isFinished()) return this.finish();
    while (this.inputs[current.value]?.isFinished()) current.value++;
    const input = this.inputs[current.value];
    if (!input) return this.finish();

    if (!output.isNeeded()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!output.canPush()) return "PortFull";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    output.push(input.pull());
    return "PortFull";
  }
}
