import { Chunk, type RowSet } from "@millrace/chunk/internal";
import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** A processor that consumes all of its input before it gives any output. It reads nothing until that is needed. */
export abstract class AccumulatingTransform<Options = unknown> extends Processor<Options> {
  protected readonly input = this.inputs[0]!;
  protected readonly output = this.outputs[0]!;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.output.header);
  private readonly exhausted = this.state.flag();

  /** The chunk is released afterwards. */
  protected abstract consume(chunk: Chunk): void;

  /** The next rows of the output, or nothing at its end. Give no rows to split a long job over several calls. */
  protected abstract generate(): RowSet | undefined;

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished() || this.exhausted.value) return this.finish();
    if (!output.canPush()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!result.isEmpty) {
      output.push(result.take());
      return "PortFull";
    }
    if (input.isFinished()) return "Ready";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    // Pausing the producer keeps the stream on one thread, and each chunk in that core's cache.
    this.pulled.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    if (!this.pulled.isEmpty) {
      this.consume(this.pulled.peek());
      this.pulled.clear();
      return;
    }
    const rows = this.generate();
    if (!rows) this.exhausted.value = true;
    else if (rows.rows > 0) this.result.put(Chunk.create(this.account, this.output.header, rows));
  }
}
