import type { Pipe } from "@millrace/graph";
import { describe, type RegisteredClass } from "@millrace/graph/internal";
import type { SortKey } from "@millrace/kernels/internal";
import { withFlatSortKeys } from "../expressions/packed-keys.js";
import { addLimit } from "../limiting/limit.js";
import { MergeSortingTransform } from "./merge-sorting-transform.js";
import { MergingSortedTransform } from "./merging-sorted-transform.js";
import type { SortingOptions } from "./options.js";
import { PartialSortingTransform } from "./partial-sorting-transform.js";
import { ThresholdSlot } from "./threshold-slot.js";

/** Small enough that what a merge has read is still in the cache when it copies the rows. */
const BLOCK_ROWS = 16_384;

export interface SortingLimits {
  /** How many of the first rows are wanted, an offset included. Rows that tie with the last are not kept. */
  readonly limit?: number | undefined;
  readonly maxBlockRows: number;
}

/** Sorts all the main streams into one. Rows that tie come in any order. */
export function addSorting(pipe: Pipe, keys: readonly SortKey[], limits: SortingLimits): Pipe {
  return withFlatSortKeys(pipe, keys, (keyed, flatKeys) => sortByFlatKeys(keyed, flatKeys, limits));
}

/** Merges streams that are each sorted by the keys already. */
export function addMergingSorted(
  pipe: Pipe,
  keys: readonly SortKey[],
  { limit = Infinity, maxBlockRows }: SortingLimits,
): Pipe {
  if (pipe.streams === 1 || keys.length === 0) return pipe.concat();
  return withFlatSortKeys(pipe, keys, (keyed, flatKeys) => {
    const options: SortingOptions = { keys: flatKeys, limit, blockRows: Math.min(BLOCK_ROWS, maxBlockRows) };
    return keyed.throughAll(describe(MergingSortedTransform, { ...keyed.ports(1), options }));
  });
}

function sortByFlatKeys(pipe: Pipe, keys: readonly SortKey[], { limit, maxBlockRows }: SortingLimits): Pipe {
  if (keys.length === 0 || limit === 0) {
    return limit === undefined ? pipe.resize(1) : addLimit(pipe.resize(1), { limit: BigInt(limit), offset: 0n });
  }
  const options: SortingOptions = { keys, limit: limit ?? Infinity, blockRows: Math.min(BLOCK_ROWS, maxBlockRows) };
  const slots = Array.from({ length: pipe.streams }, ThresholdSlot.block);
  const onEachStream = (streams: Pipe, processor: RegisteredClass<SortingOptions>): Pipe =>
    streams.through(({ header, role, index }) =>
      role === "main"
        ? describe(processor, { inputs: [header], outputs: [header], options, shared: slots[index] })
        : undefined,
    );
  const sorted = onEachStream(onEachStream(pipe, PartialSortingTransform), MergeSortingTransform);
  if (sorted.streams === 1) return sorted;
  return sorted.throughAll(describe(MergingSortedTransform, { ...sorted.ports(1), options }));
}
