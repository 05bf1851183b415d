// What the row-writing kernel is told. Plain integer constants only: the AssemblyScript imports this file too.

// A style says how strings are escaped.
export const STYLE_RAW = 0;
export const STYLE_TSV = 1;
export const STYLE_CSV = 2;
export const STYLE_JSON = 3;

// A guard is a second pass over a value's text.
export const GUARD_NONE = 0;
/** Doubles quotation marks. */
export const GUARD_CSV = 1;
/** Puts an apostrophe before what a spreadsheet would take for a formula. */
export const GUARD_FORMULA = 2;
export const GUARD_MARKDOWN = 3;

// A field is a record of these words, which says how to print a column or a part of one.
export const FIELD_PRINTER = 0;
export const FIELD_VALUES = 4;
export const FIELD_NULLS = 8;
/** The digits after the point of a Decimal or a DateTime64. */
export const FIELD_SCALE = 12;
export const FIELD_STYLE = 16;
export const FIELD_GUARD = 20;
/** The byte on both sides of a value, or 0 for none. */
export const FIELD_QUOTE = 24;
/** Where the fields of a tuple's elements, or the one of a list's, start and end. */
export const FIELD_CHILDREN = 28;
export const FIELD_CHILDREN_END = 32;
export const FIELD_ENUM_TABLE = 36;
export const FIELD_ZONE_TABLE = 40;
// The rest are string views.
/** What stands before a tuple's element, or between a list's. */
export const FIELD_LEAD = 48;
export const FIELD_NULL_TEXT = 64;
export const FIELD_OPENING = 80;
export const FIELD_CLOSING = 96;
/** Room for the kernel to put an Enum's name. */
export const FIELD_NAME = 112;
export const FIELD_BYTES = 128;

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
export const PRINT_DECIMAL32 = 17;
export const PRINT_DECIMAL64 = 18;
export const PRINT_DECIMAL128 = 19;
export const PRINT_LIST = 20;
export const PRINT_TUPLE = 21;
export const PRINT_UUID = 22;
export const PRINT_IPV4 = 23;
export const PRINT_ENUM8 = 24;
export const PRINT_ENUM16 = 25;
