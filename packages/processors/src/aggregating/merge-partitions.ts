import type { Account } from "@millrace/chunk/internal";
import type { Grouping, GroupTable } from "@millrace/functions/internal";
import { kernelsOf, spillingModule } from "@millrace/kernels/internal";
import { countEntries, type PartitionRange, type Run } from "../hashing/run.js";

/** Some partitions or, where even one is too large for memory, one of `shares` equal parts of them. */
export interface GroupRange extends PartitionRange {
  readonly share?: number;
  readonly shares?: number;
}

/** Replaces what is in `table` by the groups of a range, each of them once. */
export function mergePartitions(
  account: Account,
  grouping: Grouping,
  table: GroupTable,
  runs: readonly Run[],
  range: GroupRange,
): void {
  const { layout } = grouping;
  const { share = 0, shares = 1 } = range;
  account.release(table.clear());
  // Spilled runs may repeat their groups so often that room for all their entries would not fit.
  if (shares === 1 && !runs.some(({ isSpilled }) => isSpilled)) table.reserve(countEntries(runs, range));
  const merge = (run: Run, partition: number): void => {
    let count = run.countOf(partition);
    if (!run.isSpilled && shares === 1) {
      table.reserve(count);
      table.merge(run.startOf(partition), count);
      return;
    }
    const entries = run.copyOf(partition, layout);
    if (shares > 1)
      count = kernelsOf(spillingModule, account.heap).keepShare(entries, layout.bytes, count, share, shares);
    grouping.own(entries, count, table.arena);
    table.reserve(count);
    table.merge(entries, count);
  };
  for (let partition = range.first; partition < range.end; partition++) {
    for (const run of runs) if (run.countOf(partition) > 0) account.scoped(() => merge(run, partition));
  }
}
