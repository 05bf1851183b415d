import type { Chunk, RowSet } from "@millrace/chunk/internal";
import { SimpleTransform } from "@millrace/graph/internal";
import { sortRows } from "@millrace/kernels/internal";
import type { SortingOptions } from "./options.js";
import { ThresholdSlot } from "./threshold-slot.js";

/** Sorts each chunk alone. Under a limit it discards the rows that the stream has beaten, and those past the limit. */
export class PartialSortingTransform extends SimpleTransform<SortingOptions> {
  static readonly kind = "PartialSortingTransform";
  private readonly slot = new ThresholdSlot(this.account, this.context.shared, this.input.header);
  private readonly threshold = this.state.payload(this.input.header);

  protected transform(chunk: Chunk): RowSet | undefined {
    const { keys, limit } = this.options;
    const posted = this.slot.collect();
    if (posted) this.threshold.put(posted);
    const threshold = this.threshold.isEmpty ? undefined : this.threshold.peek();
    const sorted = sortRows(this.account, chunk, keys, { limit, threshold });
    return sorted.rows > 0 ? sorted : undefined;
  }
}
