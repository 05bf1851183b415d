// Where the Zstandard decoder keeps things, as offsets into its scratch block.
export const MAX_BLOCK_BYTES: u32 = 128 * 1024;
export const MAX_HUFFMAN_BITS: i32 = 11;

/** An FSE table is a word with the log of its size, or `NO_TABLE`, and then a word for each state. */
export const FSE_STATES: u32 = 4;
export const NO_TABLE: i32 = -1;
const FSE_TABLE_BYTES: u32 = FSE_STATES + 4 * 512;

/** The three latest offsets. */
export const RECENT_OFFSETS: u32 = 0;
export const LITERAL_COUNT: u32 = 12;
/** The length of the longest Huffman code, or `NO_TABLE`. */
export const HUFFMAN_BITS: u32 = 16;
export const HUFFMAN_TABLE: u32 = 20;
export const LITERAL_LENGTH_TABLE: u32 = HUFFMAN_TABLE + (2 << MAX_HUFFMAN_BITS);
export const OFFSET_TABLE: u32 = LITERAL_LENGTH_TABLE + FSE_TABLE_BYTES;
export const MATCH_LENGTH_TABLE: u32 = OFFSET_TABLE + FSE_TABLE_BYTES;
export const WEIGHT_TABLE: u32 = MATCH_LENGTH_TABLE + FSE_TABLE_BYTES;
/** Room for a 16-bit number a symbol, twice, while a table is built. */
export const COUNTS: u32 = WEIGHT_TABLE + FSE_TABLE_BYTES;
export const NEXT_STATES: u32 = COUNTS + 512;
export const WEIGHTS: u32 = NEXT_STATES + 512;
export const LITERALS: u32 = WEIGHTS + 512;
export const SCRATCH_BYTES: u32 = LITERALS + MAX_BLOCK_BYTES;

/** What a function that returns an address gives for a damaged source. */
export const DAMAGED: usize = 0;
