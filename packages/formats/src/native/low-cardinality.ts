import type { DataType } from "@millrace/chunk";
import { childTypes } from "@millrace/chunk/internal";

/** Each LowCardinality inside a column has this word written before any of the column's data. */
export const VERSION = 1;

// The word before a LowCardinality column's keys: the log of the indexes' width, and flags.
export const INDEX_WIDTH_MASK = 0xff;
export const DICTIONARY_FLAGS = 0x300;
export const HAS_OWN_KEYS = 0x200;

export function countLowCardinality(type: DataType): number {
  return childTypes(type).reduce((count, child) => count + countLowCardinality(child), type.lowCardinality ? 1 : 0);
}
