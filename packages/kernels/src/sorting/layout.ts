// Plain integer constants only: the AssemblyScript kernels import this file too.

// A run is some rows, and a cursor on them for merging. After these fields comes an entry for each column.
export const RUN_CURSOR = 0;
export const RUN_ROWS = 4;
/** The block that keeps the columns alive, if the run owns one. */
export const RUN_OWNER = 8;
export const RUN_COLUMNS = 12;

export const COLUMN_VALUES = 0;
export const COLUMN_NULLS = 4;
export const COLUMN_BYTES = 8;

// An order is a count of keys, and then a record for each.
export const ORDER_KEY_COUNT = 0;
export const ORDER_KEYS = 8;
export const MAX_KEYS = 4095;

/** All ones for a descending key and zeros for an ascending one, in 64 bits. */
export const KEY_INVERSION = 0;
/** Where the column's entry is in a run. */
export const KEY_COLUMN = 8;
// One byte each.
export const KEY_STORAGE = 12;
export const KEY_IS_NULLABLE = 13;
export const KEY_NULLS_FIRST = 14;
export const KEY_WIDTH = 15;
export const KEY_BYTES = 16;

export const STORAGE_U8 = 0;
export const STORAGE_U16 = 1;
export const STORAGE_U32 = 2;
export const STORAGE_U64 = 3;
export const STORAGE_I8 = 4;
export const STORAGE_I16 = 5;
export const STORAGE_I32 = 6;
export const STORAGE_I64 = 7;
export const STORAGE_F32 = 8;
export const STORAGE_F64 = 9;
export const STORAGE_VIEW = 10;
export const STORAGE_I128 = 11;

// The radix sort's scratch space: its counters, and for each row two entries and half a task.
export const MAX_RADIX_BITS = 14;
export const COUNTERS_BYTES = 4 << MAX_RADIX_BITS;
export const ENTRY_BYTES = 16;
export const TASK_BYTES = 16;
export const SCRATCH_ROW_BYTES = 2 * ENTRY_BYTES + TASK_BYTES / 2;

// Comparing with a threshold needs a verdict for each group of rows. A group's null mask fills one vector.
export const GROUP_ROWS = 16;
export const VERDICT_BYTES = 4;

/** A merge needs a node for each run. */
export const NODE_BYTES = 16;

// A pick names one row of a merge's result.
export const PICK_RUN = 0;
export const PICK_ROW = 4;
export const PICK_BYTES = 8;

// The partitions of a window are spread over buckets by their hashes. A bucket's number is a byte.
export const BUCKET_BITS = 8;
export const BUCKETS = 1 << BUCKET_BITS;
