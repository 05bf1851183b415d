// Plain integer constants only: the AssemblyScript kernels import this file too.

// An Array's or a Map's value is a range of rows of its one child column. Like a string's view, it can be moved
// without moving what it points to, so the ranges of a column may be in any order, and may overlap or leave gaps.
export const LIST_START = 0;
export const LIST_LENGTH = 4;
export const LIST_BYTES = 8;
