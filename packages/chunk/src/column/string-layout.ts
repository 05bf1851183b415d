// Plain integer constants only: the AssemblyScript kernels import this file too.

// A string is a view of 16 bytes. A short one lies in the view, padded with zeros, so two are equal exactly when
// their views are. A long one has its first 8 bytes there, and then the address of the whole.
export const VIEW_BYTES = 16;
export const VIEW_LENGTH = 0;
export const VIEW_PREFIX = 4;
export const VIEW_ADDRESS = 12;
export const MAX_INLINE_BYTES = 12;

// An arena hands out bytes for long strings. Its record holds these words.
export const ARENA_CURSOR = 0;
export const ARENA_END = 4;
/** The newest block, which keeps all the earlier ones. */
export const ARENA_BLOCK = 8;
export const ARENA_ACCOUNT = 12;
/** The size of all its blocks. */
export const ARENA_SIZE = 16;
export const ARENA_RECORD_BYTES = 24;
