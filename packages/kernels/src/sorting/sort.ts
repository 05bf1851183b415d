import type { Account, RowSet } from "@millrace/chunk/internal";
import { gatherRows } from "../columns/gather.js";
import { kernelsOf } from "../fixed-module.js";
import { sortingModule } from "../generated/sorting.js";
import { COUNTERS_BYTES, SCRATCH_ROW_BYTES } from "./layout.js";
import { type SortKey, writeOrder } from "./order.js";
import { borrowRun } from "./run.js";

export interface SortBounds {
  /** The most rows to give. */
  readonly limit?: number | undefined;
  /** A row with the same columns. Only the rows strictly before it are kept. */
  readonly threshold?: RowSet | undefined;
}

/** The rows in order, in temporaries whose strings still point into the source. Ties come in any order. */
export function sortRows(account: Account, source: RowSet, keys: readonly SortKey[], bounds: SortBounds = {}): RowSet {
  const { listRows, selectBefore, sortIndexes } = kernelsOf(sortingModule, account.heap);
  const order = writeOrder(account, source.columns, keys);
  const run = borrowRun(account, source);
  const indexes = account.temporary(4 * source.rows);
  let count = source.rows;
  if (bounds.threshold) count = selectBefore(order, run, borrowRun(account, bounds.threshold), indexes);
  else listRows(indexes, count);

  const kept = Math.min(count, bounds.limit ?? count);
  account.scoped(() => {
    sortIndexes(order, run, indexes, count, kept, account.temporary(COUNTERS_BYTES + count * SCRATCH_ROW_BYTES));
  });
  return gatherRows(account, source.columns, indexes, kept);
}
