// The sequences section of a Zstandard block (RFC 8878, sections 3.1.1.3.2 and 3.1.1.4).
import { copyBytes } from "../../../kernels/assembly/lib/view";
import { bitsAt, bitsIn, buildTable, entryOf, nextEntry, readTable, stepBitsOf, symbolOf } from "./fse";
import { copyMatch } from "./match";
import {
  DAMAGED,
  FSE_STATES,
  LITERAL_COUNT,
  LITERAL_LENGTH_TABLE,
  LITERALS,
  MATCH_LENGTH_TABLE,
  NO_TABLE,
  OFFSET_TABLE,
  RECENT_OFFSETS,
} from "./zstd-scratch";

const PREDEFINED: u32 = 0;
const ONE_SYMBOL: u32 = 1;
const DESCRIBED: u32 = 2;

// A kind of code is described by: how many there are, the largest table's log, and then its predefined table's log,
// number of symbols and counts.
const LITERAL_LENGTH_CODES = memory.data<i16>([
  36, 9, 6, 36, 4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1,
  -1, -1,
]);
const OFFSET_CODES = memory.data<i16>([
  32, 8, 5, 29, 1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1,
]);
const MATCH_LENGTH_CODES = memory.data<i16>([
  53, 9, 6, 53, 1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
  1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);
const CODE_COUNT = 0;
const MAX_LOG = 2;
const DEFAULT_LOG = 4;
const DEFAULT_SYMBOLS = 6;
const DEFAULT_COUNTS = 8;

// A length is its code's base plus some more bits.
const LITERAL_LENGTH_BASES = memory.data<u32>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 18, 20, 22, 24, 28, 32, 40, 48, 64, 128, 256, 512, 1024,
  2048, 4096, 8192, 16384, 32768, 65536,
]);
const LITERAL_LENGTH_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
const MATCH_LENGTH_BASES = memory.data<u32>([
  3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33,
  34, 35, 37, 39, 41, 43, 47, 51, 59, 67, 83, 99, 131, 259, 515, 1027, 2051, 4099, 8195, 16387, 32771, 65539,
]);
const MATCH_LENGTH_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3,
  3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);

/** Writes a block's bytes at `out`, from this section and the literals in the scratch block. Returns their end. */
export function runSequences(scratch: usize, source: usize, end: usize, frame: usize, out: usize, outEnd: usize): usize {
  let count = <u32>load<u8>(source++);
  if (count == 255) {
    count = <u32>load<u16>(source) + 0x7f00;
    source += 2;
  } else if (count >= 128) count = ((count - 128) << 8) + load<u8>(source++);
  if (count == 0) return source == end ? appendLiterals(scratch, scratch + LITERALS, out, outEnd) : DAMAGED;

  const modes = <u32>load<u8>(source++);
  source = chooseTable(scratch, scratch + LITERAL_LENGTH_TABLE, LITERAL_LENGTH_CODES, modes >> 6, source, end);
  source = chooseTable(scratch, scratch + OFFSET_TABLE, OFFSET_CODES, (modes >> 4) & 3, source, end);
  source = chooseTable(scratch, scratch + MATCH_LENGTH_TABLE, MATCH_LENGTH_CODES, (modes >> 2) & 3, source, end);
  if (source == DAMAGED || modes & 3) return DAMAGED;
  return execute(scratch, source, bitsIn(source, end), count, frame, out, outEnd);
}

function chooseTable(scratch: usize, table: usize, codes: usize, mode: u32, source: usize, end: usize): usize {
  if (source == DAMAGED || source >= end) return DAMAGED;
  const codeCount = <i32>load<i16>(codes, CODE_COUNT);
  if (mode == DESCRIBED) return readTable(scratch, table, source, end, codeCount, load<i16>(codes, MAX_LOG));
  if (mode == PREDEFINED) {
    buildTable(scratch, table, codes + DEFAULT_COUNTS, load<i16>(codes, DEFAULT_SYMBOLS), load<i16>(codes, DEFAULT_LOG));
  } else if (mode == ONE_SYMBOL) {
    const symbol = <i32>load<u8>(source++);
    if (symbol >= codeCount) return DAMAGED;
    store<i32>(table, 0);
    store<u32>(table, symbol, FSE_STATES);
  }
  return load<i32>(table) == NO_TABLE ? DAMAGED : source;
}

function execute(scratch: usize, stream: usize, at: i32, count: u32, frame: usize, out: usize, outEnd: usize): usize {
  const literalTable = scratch + LITERAL_LENGTH_TABLE;
  const offsetTable = scratch + OFFSET_TABLE;
  const matchTable = scratch + MATCH_LENGTH_TABLE;
  at -= load<i32>(literalTable);
  let literalEntry = entryOf(literalTable, bitsAt(stream, at, load<i32>(literalTable)));
  at -= load<i32>(offsetTable);
  let offsetEntry = entryOf(offsetTable, bitsAt(stream, at, load<i32>(offsetTable)));
  at -= load<i32>(matchTable);
  let matchEntry = entryOf(matchTable, bitsAt(stream, at, load<i32>(matchTable)));

  let literal = scratch + LITERALS;
  const literalsEnd = literal + load<u32>(scratch, LITERAL_COUNT);
  let latest = load<u32>(scratch, RECENT_OFFSETS);
  let second = load<u32>(scratch, RECENT_OFFSETS + 4);
  let third = load<u32>(scratch, RECENT_OFFSETS + 8);
  while (true) {
    const offsetBits = <i32>symbolOf(offsetEntry);
    const matchBits = <i32>load<u8>(MATCH_LENGTH_BITS + symbolOf(matchEntry));
    const literalBits = <i32>load<u8>(LITERAL_LENGTH_BITS + symbolOf(literalEntry));
    at -= offsetBits;
    const offsetValue = (<u32>1 << offsetBits) + bitsAt(stream, at, offsetBits);
    at -= matchBits;
    const length = load<u32>(MATCH_LENGTH_BASES + 4 * symbolOf(matchEntry)) + bitsAt(stream, at, matchBits);
    at -= literalBits;
    const literals = load<u32>(LITERAL_LENGTH_BASES + 4 * symbolOf(literalEntry)) + bitsAt(stream, at, literalBits);

    // The values 1 to 3 choose among the recent offsets, starting one further on after no literals.
    const choice = offsetValue > 3 ? 4 : offsetValue - <u32>(literals != 0);
    if (choice != 0) {
      const offset = choice == 4 ? offsetValue - 3 : choice == 1 ? second : choice == 2 ? third : latest - 1;
      if (choice != 1) third = second;
      second = latest;
      latest = offset;
    }

    if (at < 0 || literals > <u32>(literalsEnd - literal) || literals + length > <u32>(outEnd - out)) return DAMAGED;
    v128.store(out, v128.load(literal));
    if (literals > 16) copyBytes(out, literal, literals);
    literal += literals;
    out += literals;
    if (latest - 1 >= <u32>(out - frame)) return DAMAGED;
    copyMatch(out, latest, length);
    out += length;
    if (--count == 0) break;

    at -= stepBitsOf(literalEntry);
    literalEntry = nextEntry(literalTable, literalEntry, stream, at);
    at -= stepBitsOf(matchEntry);
    matchEntry = nextEntry(matchTable, matchEntry, stream, at);
    at -= stepBitsOf(offsetEntry);
    offsetEntry = nextEntry(offsetTable, offsetEntry, stream, at);
  }
  store<u32>(scratch, latest, RECENT_OFFSETS);
  store<u32>(scratch, second, RECENT_OFFSETS + 4);
  store<u32>(scratch, third, RECENT_OFFSETS + 8);
  return at == 0 ? appendLiterals(scratch, literal, out, outEnd) : DAMAGED;
}

/** Appends the literals from `literal` on. */
function appendLiterals(scratch: usize, literal: usize, out: usize, outEnd: usize): usize {
  const count = <u32>(scratch + LITERALS + load<u32>(scratch, LITERAL_COUNT) - literal);
  if (count > <u32>(outEnd - out)) return DAMAGED;
  copyBytes(out, literal, count);
  return out + count;
}
