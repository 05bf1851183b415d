// A connection's whole state is one 32-bit word: `handle << 3 | HAS_DATA | IS_NEEDED | IS_FINISHED`.

export const IS_FINISHED = 1;
export const IS_NEEDED = 2;
export const HAS_DATA = 4;
export const HANDLE_SHIFT = 3;

/** Handles run from 1 to this. Zero means that no payload is stored. */
export const MAX_HANDLE = 2 ** (32 - HANDLE_SHIFT) - 1;

/** Told when an operation changed something that the other end must look at. */
export interface BumpListener {
  bump(): void;
}

/** An operation was called when the protocol forbids it. The word is left as it was. */
export class PortError extends Error {
  override readonly name: string = "PortError";
  readonly code: string = "LOGICAL_ERROR";
}

export interface PortState {
  readonly handle: number;
  readonly hasData: boolean;
  readonly isNeeded: boolean;
  readonly isFinished: boolean;
}

/** A snapshot of the word at `words[index]`, for dumps and for freeing a payload that was never delivered. */
export function inspectPort(words: Int32Array, index: number): PortState {
  const word = Atomics.load(words, index);
  return {
    handle: word >>> HANDLE_SHIFT,
    hasData: (word & HAS_DATA) !== 0,
    isNeeded: (word & IS_NEEDED) !== 0,
    isFinished: (word & IS_FINISHED) !== 0,
  };
}
