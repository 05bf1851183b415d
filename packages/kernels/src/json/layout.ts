// Plain integer constants only: the AssemblyScript kernels import this file too.

// The kinds of value, numbered as in the result of `JSONType`. A missing value is a null.
export const NULL = 0;
export const STRING = 34;
export const ARRAY = 91;
export const BOOL = 98;
export const DOUBLE = 100;
export const INT64 = 105;
export const UINT64 = 117;
export const OBJECT = 123;

// A path is a list of steps. Each is a kind and a size, and then that many bytes, padded to a whole word.
export const STEP_KIND = 0;
export const STEP_SIZE = 4;
export const STEP_DATA = 8;

export const PATH_END = 0;
/** Its data is a key. */
export const PATH_MEMBER = 1;
/** Its data is ranges of an array's elements. */
export const PATH_RANGES = 2;

export const RANGE_FROM = 0;
/** The index after the last. */
export const RANGE_TO = 4;
export const RANGE_BYTES = 8;

// What a query wants of the values that a path leads to.
export const WANTS_ANY = 0;
export const WANTS_SCALAR = 1;
export const WANTS_ALL = 2;
