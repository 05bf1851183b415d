import { Chunk, Failure, type Payload, type RowSet } from "@millrace/chunk/internal";
import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

/**
 * A processor that turns each chunk into at most one. The result keeps its input's place in the order. An error is
 * sent on in place of the result, so it fails the query only if somebody downstream wants those rows.
 */
export abstract class SimpleTransform<Options = unknown> extends Processor<Options> {
  protected readonly input = this.inputs[0]!;
  protected readonly output = this.outputs[0]!;
  /** Whether to drop a result without rows. One that has a place in an order is always kept, to advance that order. */
  protected readonly dropsEmpty: boolean = true;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload<Payload>(this.output.header);
  private readonly stopped = this.state.flag();

  /**
   * The output's rows, in temporaries or columns of `chunk`, or `chunk` itself. After `waitFor`, the result is ignored
   * and the call is made again with the same chunk.
   */
  protected abstract transform(chunk: Chunk): RowSet | undefined;

  /** Ends the stream after the result in hand. */
  protected stopReading(): void {
    this.stopped.value = true;
  }

  prepare(updatedInputs: readonly number[]): Status {
    const { input, output, result } = this;
    const isWaitedOn = output.isWaitedOn();
    if (!isWaitedOn && output.isFinished()) return this.finish();
    if (this.isWaiting) return "Async";
    if (!isWaitedOn) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!result.isEmpty) {
      output.push(result.take());
      if (!this.stopped.value) return "PortFull";
    }
    if (this.stopped.value) return this.finish();
    // An input that was bumped most likely holds a chunk, and one that was not most likely must be asked for one.
    if (updatedInputs.length === 0 || !input.hasData()) {
      if (!input.setNeeded()) return "NeedData";
      if (input.isFinished()) return this.finish();
    }

    const payload = input.pullData(true);
    if (payload.isFailure) {
      output.push(payload);
      return this.finish();
    }
    this.pulled.put(payload);
    return "Ready";
  }

  override work(): void {
    const chunk = this.pulled.peek();
    try {
      const rows = this.transform(chunk);
      if (this.isWaiting) return;
      if (rows) this.keep(chunk, rows);
    } catch (error) {
      this.result.put(Failure.of(this.account, error, this.context.name, chunk.sequence));
      this.stopReading();
    }
    this.pulled.clear();
  }

  private keep(chunk: Chunk, rows: RowSet): void {
    if (rows.rows === 0 && this.dropsEmpty && !chunk.sequence) return;
    if (rows === chunk) this.result.adopt(this.pulled.detach());
    else this.result.put(Chunk.create(this.account, this.output.header, rows, chunk.sequence));
  }
}
