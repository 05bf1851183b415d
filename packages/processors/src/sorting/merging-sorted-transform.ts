import { Chunk } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import { createRun, mergeRuns, rowsLeftIn } from "@millrace/kernels/internal";
import type { SortingOptions } from "./options.js";

/** Merges sorted streams into one. It holds a chunk of each, and can go on only while every open stream has one. */
export class MergingSortedTransform extends Processor<SortingOptions> {
  static readonly kind = "MergingSortedTransform";
  private readonly output = this.outputs[0]!;
  private readonly runs = this.state.blocks(this.inputs.length);
  private readonly result = this.state.payload(this.output.header);
  private readonly mergedRows = this.state.number();

  prepare(): Status {
    const { output, result } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!result.isEmpty) {
      output.push(result.take());
      return this.mergedRows.value < this.options.limit ? "PortFull" : this.finish();
    }
    let isAwaitingAny = false;
    for (const port of this.inputs.keys()) if (!this.refill(port)) isAwaitingAny = true;
    if (isAwaitingAny) return "NeedData";
    return this.runs.every((run) => run.isEmpty) ? this.finish() : "Ready";
  }

  override work(): void {
    const { account } = this;
    const { header } = this.output;
    const { keys, limit, blockRows } = this.options;
    const held = this.runs.filter((run) => !run.isEmpty);
    const runs = held.map((run) => run.address);
    const maxRows = Math.min(blockRows, limit - this.mergedRows.value);
    const rows = mergeRuns(account, { header, keys, runs, maxRows, stopsAtFirstEnd: true });
    this.result.put(Chunk.create(account, header, rows));
    this.mergedRows.value += rows.rows;
    for (const run of held) if (rowsLeftIn(account.heap, run.address) === 0) run.clear();
  }

  /** Returns whether the stream has rows in hand or has ended. */
  private refill(port: number): boolean {
    const input = this.inputs[port]!;
    const run = this.runs[port]!;
    while (run.isEmpty && !input.isFinished()) {
      input.setNeeded();
      if (!input.hasData()) return false;
      // Demand stays on, so the stream makes its next chunk while this one is merged.
      const chunk = input.pull();
      if (chunk.rows > 0) run.adopt(createRun(this.account, chunk));
      else chunk.release();
    }
    return true;
  }
}
