// Plain integer constants only: the AssemblyScript kernels import this file too.

/** Once a row of a join's table is indexed, the place of its hash holds the next row with its keys, or 0. */
export const ROW_NEXT = 0;

// In an ASOF join the first row's word leads instead to a list of them all: its length, and then their addresses.
export const ASOF_COUNT = 0;
export const ASOF_ROWS = 4;
