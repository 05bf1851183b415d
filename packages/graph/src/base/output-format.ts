import { Chunk, sliceRows } from "@millrace/chunk/internal";
import { Processor } from "../processor/processor.js";
import type { Status } from "../processor/status.js";

const STREAM_ROLES = ["main", "totals", "extremes"] as const;
export type StreamRole = (typeof STREAM_ROLES)[number];

/** The end of a query: a sink that drains its main, totals and extremes inputs, strictly in that order. */
export abstract class OutputFormat<Options = unknown> extends Processor<Options> {
  private readonly held = this.inputs.map((input) => this.state.payload(input.header));
  private readonly current = this.state.number();
  private readonly hasTotals = this.state.flag();
  private readonly finalized = this.state.flag();

  /** The chunk is released afterwards. After `waitFor`, the call is made again with the same one. */
  protected abstract write(chunk: Chunk, role: StreamRole): void;

  /** Runs once, after the last chunk. */
  protected finalize(): void {}

  prepare(): Status {
    if (this.isWaiting) return "Async";
    if (this.finalized.value) return "Finished";
    for (; this.current.value < this.inputs.length; this.current.value++) {
      const input = this.inputs[this.current.value]!;
      if (input.isFinished()) continue;
      input.setNeeded();
      if (!input.hasData()) return "NeedData";
      this.held[this.current.value]!.put(input.pull(true));
      break;
    }
    return "Ready";
  }

  override work(): void {
    const role = STREAM_ROLES[this.current.value];
    if (role === undefined) {
      this.finalize();
      this.finalized.value = true;
      return;
    }
    const held = this.held[this.current.value]!;
    const chunk = held.peek();
    if (chunk.rows > 0) {
      if (role === "totals") this.writeTotals(chunk);
      else this.write(chunk, role);
    }
    if (!this.isWaiting) held.clear();
  }

  private writeTotals(chunk: Chunk): void {
    if (this.hasTotals.value) return;
    const firstRow = Chunk.create(this.account, chunk.header, sliceRows(chunk, 0, 1));
    this.account.releaseLater(firstRow.address);
    this.write(firstRow, "totals");
    this.hasTotals.value = !this.isWaiting;
  }
}
