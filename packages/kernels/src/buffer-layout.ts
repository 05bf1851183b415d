// Plain integer constants only: the AssemblyScript kernels import this file too.

// A buffer is bytes in an arena that only grow at their end. Its record is three addresses, all zero while it is empty.
export const BUFFER_START = 0;
export const BUFFER_END = 4;
/** The end of its room. */
export const BUFFER_LIMIT = 8;
export const BUFFER_BYTES = 12;

/** In a buffer, each string follows its length. */
export const ITEM_LENGTH_BYTES = 4;
