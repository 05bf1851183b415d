// Which parts to merge. Only neighbours in a partition are, so that rows keep the order in which they came.
import { rowsIn } from "../tables/part.js";
import type { FilePart } from "./file-part.js";

/** Each is read a page of every column at a time. */
export const MAX_PARTS_TO_MERGE = 32;
/** A merge of no more rows than this is over too soon to be worth doing in the background. */
export const SMALL_MERGE_ROWS = 1 << 18;
/** Opening a part costs a query about what reading this many rows does. */
const OVERHEAD_ROWS = 1 << 15;
/** How many times its largest source a merged part must be. It bounds how often a row is written again. */
const SMALL_GROWTH = 3.5;
/** Large parts read well as they are, and merging them takes a core from queries. */
const LARGE_GROWTH = 16;
const MAX_MERGED_BYTES = 16 * 2 ** 30;

export function byPartition(parts: readonly FilePart[]): FilePart[][] {
  const partitions = new Map<string, FilePart[]>();
  for (const part of parts) {
    const { partitionId } = part.written;
    if (!partitions.get(partitionId)?.push(part)) partitions.set(partitionId, [part]);
  }
  return [...partitions.values()];
}

/** The run that removes the most parts for each row that it writes, among those that are due. */
export function chooseMerge(parts: readonly FilePart[], size: "small" | "large"): FilePart[] | undefined {
  let best: { run: FilePart[]; cost: number } | undefined;
  for (const neighbours of byPartition(parts)) {
    for (let first = 0; first < neighbours.length; first++) {
      let [weight, heaviest, bytes] = [0, 0, 0];
      const run: FilePart[] = [];
      for (const part of neighbours.slice(first, first + MAX_PARTS_TO_MERGE)) {
        run.push(part);
        weight += part.rows + OVERHEAD_ROWS;
        heaviest = Math.max(heaviest, part.rows + OVERHEAD_ROWS);
        bytes += part.written.bytes;
        if (part.isBeingMerged || bytes > MAX_MERGED_BYTES || (size === "small" && rowsIn(run) > SMALL_MERGE_ROWS))
          break;
        const cost = weight / (run.length - 1);
        const isDue = weight >= heaviest * (size === "small" ? SMALL_GROWTH : LARGE_GROWTH);
        if (isDue && cost < (best?.cost ?? Infinity)) best = { run: [...run], cost };
      }
    }
  }
  return best?.run;
}
