import type { SortKey } from "@millrace/kernels/internal";

/** What every processor of one sort is told. */
export interface SortingOptions {
  /** At least one. */
  readonly keys: readonly SortKey[];
  /** How many of the first rows are wanted: at least 1, and Infinity for all. */
  readonly limit: number;
  /** The most rows in a merged chunk. */
  readonly blockRows: number;
}
