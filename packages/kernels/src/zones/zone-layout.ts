// A time zone's table. Plain integer constants only: the AssemblyScript imports this file too.

// It starts with a `u16` for each span of 2^22 seconds, which is where the span's first period lies in the table.
export const SPAN_BITS = 22;
/** Counted from 1970. The spans reach from 1800 to 2500. */
export const FIRST_SPAN = -1280;
export const SPAN_COUNT = 5272;

// The periods follow. Both fields are `i64` seconds.
export const PERIOD_END = 0;
export const PERIOD_OFFSET = 8;
export const PERIOD_BYTES = 16;

/** Stands for the table of UTC. */
export const NO_ZONE = 0;
