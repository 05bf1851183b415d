// What the row-writing kernel is told. Plain integer constants only: the AssemblyScript imports this file too.

// A style says how values are spelled.
export const STYLE_RAW = 0;
export const STYLE_TSV = 1;
export const STYLE_CSV = 2;
export const STYLE_JSON = 3;

// Each column is a record of these words.
export const FIELD_PRINTER = 0;
export const FIELD_VALUES = 4;
export const FIELD_NULLS = 8;
/** A DateTime64's digits of a second. */
export const FIELD_SCALE = 12;
/** A string view of what stands before the value: a separator, or a JSON key. */
export const FIELD_LEAD = 16;
export const FIELD_BYTES = 32;

export const PRINT_UINT8 = 0;
export const PRINT_UINT16 = 1;
export const PRINT_UINT32 = 2;
export const PRINT_UINT64 = 3;
export const PRINT_INT8 = 4;
export const PRINT_INT16 = 5;
export const PRINT_INT32 = 6;
export const PRINT_INT64 = 7;
export const PRINT_FLOAT32 = 8;
export const PRINT_FLOAT64 = 9;
export const PRINT_BOOL = 10;
export const PRINT_STRING = 11;
export const PRINT_DATE = 12;
export const PRINT_DATE32 = 13;
export const PRINT_DATETIME = 14;
export const PRINT_DATETIME64 = 15;
export const PRINT_NULL = 16;
