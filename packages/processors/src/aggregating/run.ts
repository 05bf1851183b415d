import { type Account, HeapRecord, type StringArena } from "@millrace/chunk/internal";
import type { Grouping, GroupTable } from "@millrace/functions";
import { columnsModule, hashingModule, kernelsOf, PARTITIONS } from "@millrace/kernels";

/** The first owning word, which is the one that a release follows without recursion. */
const OLDER_RUN = 0;
const STRINGS = 1;
const BLOCKS = 2;
const OWNED_WORDS = BLOCKS + PARTITIONS;
const STARTS = OWNED_WORDS;
const COUNTS = STARTS + PARTITIONS;
const STRING_BYTES = COUNTS + PARTITIONS;
const WORDS = STRING_BYTES + 1;

/** Some partitions, from `first` up to `end`. */
export interface PartitionRange {
  readonly first: number;
  readonly end: number;
}

export const ALL_PARTITIONS: PartitionRange = { first: 0, end: PARTITIONS };

/**
 * Groups that have left a hash table, sorted into partitions by their hashes. A group may be in several runs, but
 * always in the same partition, so partitions merge independently, each in a table small enough for the cache.
 */
export class Run {
  private readonly record: HeapRecord;

  /** Returns an empty run that owns the chain from `older` on. The caller must release it. */
  static create(account: Account, older: number): Run {
    const record = HeapRecord.create(account, OWNED_WORDS, WORDS);
    record.adopt(OLDER_RUN, older);
    return new Run(account, record.address);
  }

  /** The run at `newest`, if any, and all the older ones. */
  static chain(account: Account, newest: number): Run[] {
    const runs: Run[] = [];
    for (let at = newest; at !== 0; at = runs.at(-1)!.record.get(OLDER_RUN)) runs.push(new Run(account, at));
    return runs.reverse();
  }

  constructor(
    private readonly account: Account,
    readonly address: number,
  ) {
    this.record = new HeapRecord(account, address);
  }

  /** Moves all of a table's groups into this empty run. */
  takeAll(
    table: Pick<GroupTable, "entries" | "count" | "arena" | "clear">,
    { layout }: { layout: { bytes: number } },
  ): void {
    const { account, address, record } = this;
    record.adopt(BLOCKS, account.allocate(table.count * layout.bytes));
    const { partitionEntries } = kernelsOf(hashingModule, account.heap);
    partitionEntries(
      record.get(BLOCKS),
      table.entries,
      layout.bytes,
      table.count,
      address + 4 * STARTS,
      address + 4 * COUNTS,
    );
    record.set(STRING_BYTES, table.arena.sizeBytes);
    record.adopt(STRINGS, table.clear());
  }

  /** Copies a table's groups in as one partition, and their strings into `arena`. */
  copyPartition(partition: number, table: GroupTable, grouping: Grouping, arena: StringArena): void {
    const { layout } = grouping;
    const { copy } = kernelsOf(columnsModule, this.account.heap);
    const entries = this.account.allocate(table.count * layout.bytes);
    this.record.adopt(BLOCKS + partition, entries);
    this.record.set(STARTS + partition, entries);
    this.record.set(COUNTS + partition, table.count);
    copy(entries, table.entries, table.count * layout.bytes);
    grouping.own(entries, table.count, arena);
  }

  adoptStrings(arena: StringArena): void {
    this.record.set(STRING_BYTES, arena.sizeBytes);
    this.record.adopt(STRINGS, arena.detach());
  }

  /** The size of its strings and buffers. */
  get stringBytes(): number {
    return this.record.get(STRING_BYTES);
  }

  startOf(partition: number): number {
    return this.record.get(STARTS + partition);
  }

  countOf(partition: number): number {
    return this.record.get(COUNTS + partition);
  }
}

export function countEntries(runs: readonly Run[], { first, end }: PartitionRange): number {
  let count = 0;
  for (const run of runs) for (let partition = first; partition < end; partition++) count += run.countOf(partition);
  return count;
}

/** Replaces what is in `table` by the groups of some partitions, each of them once. */
export function mergePartitions(
  account: Account,
  table: GroupTable,
  runs: readonly Run[],
  range: PartitionRange,
): void {
  account.release(table.clear());
  table.reserve(countEntries(runs, range));
  for (let partition = range.first; partition < range.end; partition++) {
    for (const run of runs) {
      const count = run.countOf(partition);
      if (count > 0) account.scoped(() => table.merge(run.startOf(partition), count));
    }
  }
}
