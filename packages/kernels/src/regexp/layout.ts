// Plain integer constants only: the AssemblyScript kernels import this file too.

// A compiled regular expression is an automaton over bytes. Its parts refer to each other by offsets from its start.
export const PROGRAM_ENTRY = 0;
export const PROGRAM_INSTRUCTIONS = 4;
/** The most threads that can be alive at once. */
export const PROGRAM_THREADS = 8;
/** Every condition that some instruction asserts. */
export const PROGRAM_CONDITIONS = 12;
export const PROGRAM_IS_ANCHORED = 16;
/** Bytes that every match holds, and whether it starts with them. */
export const PROGRAM_LITERAL = 20;
export const PROGRAM_LITERAL_LENGTH = 24;
export const PROGRAM_LITERAL_LEADS = 28;
/** Bytes that no instruction tells apart are of one class. The table has the class of each byte. */
export const PROGRAM_CLASS_COUNT = 32;
export const PROGRAM_CLASSES = 36;
export const PROGRAM_HEADER_BYTES = PROGRAM_CLASSES + 256;

export const INSTRUCTION_OP = 0;
export const INSTRUCTION_NEXT = 4;
export const INSTRUCTION_ARGUMENT = 8;
/** The matcher notes its last visit here. */
export const INSTRUCTION_VISIT = 12;
export const INSTRUCTION_BYTES = 16;

/** Reads a byte. As many edges as the argument says follow the instruction, and no two of them overlap. */
export const OP_READ = 0;
/** Tries the next instruction, and then the one that is the argument. */
export const OP_FORK = 1;
/** Notes the position in the slot that is the argument. Group `n` starts at slot `2n`, and ends at the one after. */
export const OP_SAVE = 2;
/** Goes on if all the conditions in the argument hold. */
export const OP_ASSERT = 3;
export const OP_MATCH = 4;

export const EDGE_LOW = 0;
export const EDGE_HIGH = 1;
export const EDGE_NEXT = 4;
export const EDGE_BYTES = 8;

// The conditions have the values that RE2 gives them.
export const AT_LINE_START = 1;
export const AT_LINE_END = 2;
export const AT_TEXT_START = 4;
export const AT_TEXT_END = 8;
export const AT_WORD_EDGE = 16;
export const OFF_WORD_EDGE = 32;
