import { WRITE_SLACK } from "./layout.js";

// A block is a header, the bytes that were asked for, and slack. Its address is that of the first byte after the
// header, and is a multiple of ALIGNMENT. These are the header's words, counted back from there.

export const SIZE = -8;
/** The size of the block just below this one in memory, for joining free neighbours. */
export const SIZE_BELOW = -7;
/** The owning account's address, or FREE. */
export const ACCOUNT = -6;
/** Links in the account's list, or in a bin's list while the block is free. */
export const PREVIOUS = -5;
export const NEXT = -4;
export const REFERENCES = -3;
/** Where the block lists other blocks that it holds a reference to, and how many. */
export const KEPT_AT = -2;
export const KEPT_COUNT = -1;

export const HEADER_BYTES = 32;
export const ALIGNMENT = 64;
export const FREE = 0;

const STEP_BITS = 3;
const STEPS = 1 << STEP_BITS;
export const BIN_COUNT = 32 * STEPS;

/** Sizes up to this are rounded up to their bin's size, so that a freed block fits the next request exactly. */
export const MAX_BINNED_BYTES = 4 << 20;

/** The bin for a block size. There are eight between each power of two and the next. */
export function binOf(size: number): number {
  const power = 31 - Math.clz32(size);
  return (power << STEP_BITS) | ((size >>> (power - STEP_BITS)) & (STEPS - 1));
}

/** The size of the block that serves a request for `bytes`. */
export function blockSizeFor(bytes: number): number {
  const needed = bytes + HEADER_BYTES + WRITE_SLACK;
  if (needed > MAX_BINNED_BYTES) return Math.ceil(needed / ALIGNMENT) * ALIGNMENT;
  const step = Math.max(ALIGNMENT, 1 << (31 - Math.clz32(needed) - STEP_BITS));
  return (needed + step - 1) & -step;
}
