import type { Chunk } from "@millrace/chunk/internal";
import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/** A processor with one input, which consumes a chunk in each `work`. */
export abstract class Sink<Options = unknown> extends Processor<Options> {
  protected readonly input = this.inputs[0]!;
  private readonly held = this.state.payload(this.input.header);
  private readonly done = this.state.flag();

  /** The chunk is released afterwards. After `waitFor`, the call is made again with the same one. */
  protected abstract consume(chunk: Chunk): void;

  /** Runs after the last chunk, and again after a `waitFor`. A query that fails or is cancelled never gets here. */
  protected onFinish(): void {}

  prepare(): Status {
    const { input } = this;
    if (this.isWaiting) return "Async";
    if (this.done.value) return "Finished";
    if (input.isFinished()) return "Ready";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.held.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    if (this.held.isEmpty) {
      this.onFinish();
      this.done.value = !this.isWaiting;
      return;
    }
    this.consume(this.held.peek());
    if (!this.isWaiting) this.held.clear();
  }
}
