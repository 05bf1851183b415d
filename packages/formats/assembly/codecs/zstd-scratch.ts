// Where the Zstandard decoder keeps things, as offsets into its scratch block.
export const MAX_BLOCK_BYTES: u32 = 128 * 1024;
export const MAX_HUFFMAN_BITS: i32 = 11;

/** An FSE table is a word with the log of its size, and then a word for each state. */
export const FSE_STATES: u32 = 4;
export const NO_TABLE: i32 = -1;
const FSE_TABLE_BYTES: u32 = FSE_STATES + 4 * 512;

/** A sequence table is a word with the log of its size, or `NO_TABLE`, and then each state in full. */
export const SEQUENCE_STATES: u32 = 16;
export const SEQUENCE_STATE_BYTES: u32 = 16;
/** How many sequences are decoded before they are carried out. */
export const BATCH: u32 = 256;
export const SEQUENCE_BYTES: u32 = 12;

/** The three latest offsets. */
export const RECENT_OFFSETS: u32 = 0;
export const LITERAL_COUNT: u32 = 12;
/** `NO_TABLE` until there are Huffman codes. */
export const HUFFMAN_BITS: u32 = 16;
/** Where the decoding of sequences has got to: the position in their stream, and the addresses of the three states. */
export const POSITION: u32 = 20;
export const LITERAL_LENGTH_STATE: u32 = 24;
export const OFFSET_STATE: u32 = 28;
export const MATCH_LENGTH_STATE: u32 = 32;
export const HUFFMAN_TABLE: u32 = 48;
export const LITERAL_LENGTH_TABLE: u32 = HUFFMAN_TABLE + (2 << MAX_HUFFMAN_BITS);
export const OFFSET_TABLE: u32 = LITERAL_LENGTH_TABLE + SEQUENCE_STATES + 512 * SEQUENCE_STATE_BYTES;
export const MATCH_LENGTH_TABLE: u32 = OFFSET_TABLE + SEQUENCE_STATES + 256 * SEQUENCE_STATE_BYTES;
export const SEQUENCES: u32 = MATCH_LENGTH_TABLE + SEQUENCE_STATES + 512 * SEQUENCE_STATE_BYTES;
/** The table of Huffman weights, or the one that a sequence table is made from. */
export const FSE_TABLE: u32 = SEQUENCES + BATCH * SEQUENCE_BYTES;
/** Room for a 16-bit number a symbol, twice, while a table is built. */
export const COUNTS: u32 = FSE_TABLE + FSE_TABLE_BYTES;
export const NEXT_STATES: u32 = COUNTS + 512;
export const WEIGHTS: u32 = NEXT_STATES + 512;
export const LITERALS: u32 = WEIGHTS + 512;
export const SCRATCH_BYTES: u32 = LITERALS + MAX_BLOCK_BYTES;

/** What a function that returns an address gives for a damaged source. */
export const DAMAGED: usize = 0;
