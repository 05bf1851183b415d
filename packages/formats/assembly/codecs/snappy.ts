// Snappy's raw format: the decoded length, then elements whose kind is in the low two bits of a tag byte.
import { copyBytes } from "../../../kernels/assembly/lib/view";
import { copyMatch, loadLittle } from "./match";

export const LITERAL: u32 = 0;
export const COPY_1: u32 = 1;
export const COPY_2: u32 = 2;
const COPY_4: u32 = 3;
/** A longer literal has its length in the bytes after the tag. */
export const MAX_TAG_LITERAL: u32 = 60;
/** What the fast path moves, whatever the element's length. */
const WIDE: u32 = 32;

// What each tag says. An offset is the tag's own part, and a mask of the two bytes after it.
const TAG_LENGTH = 0;
const TAG_OFFSET = 2;
const TAG_OFFSET_MASK = 4;
const TAG_BYTES: u32 = 8;

/** An element that the fast path cannot take gets an offset of 0, and a literal that it can gets one that passes. */
function describeTags(table: usize): void {
  for (let tag: u32 = 0; tag < 256; tag++, table += TAG_BYTES) {
    const kind = tag & 3;
    const length = kind == COPY_1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    store<u16>(table, length, TAG_LENGTH);
    store<u16>(table, kind == COPY_1 ? (tag >> 5) << 8 : kind == LITERAL && length <= WIDE ? WIDE : 0, TAG_OFFSET);
    store<u16>(table, kind == COPY_1 ? 0xff : kind == COPY_2 && length <= WIDE ? 0xffff : 0, TAG_OFFSET_MASK);
  }
}

export function snappyTableBytes(): u32 {
  return TAG_BYTES * 256;
}

export function decodeSnappy(source: usize, sourceBytes: u32, target: usize, targetBytes: u32, table: usize): bool {
  describeTags(table);
  const sourceEnd = source + sourceBytes;
  const targetEnd = target + targetBytes;
  let declared: u64 = 0;
  for (let shift: u64 = 0; ; shift += 7) {
    if (source == sourceEnd || shift > 28) return false;
    const byte = load<u8>(source++);
    declared |= <u64>(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  if (declared != <u64>targetBytes) return false;

  let out = target;
  while (source < sourceEnd) {
    const tag = <u32>load<u8>(source);
    const kind = tag & 3;
    // Kinds alternate unpredictably, so they are told apart by a table, and share one copy.
    const isLiteral = kind == LITERAL;
    const entry = table + tag * TAG_BYTES;
    let length = <u32>load<u16>(entry, TAG_LENGTH);
    let offset = <u32>load<u16>(entry, TAG_OFFSET) | (<u32>load<u16>(source, 1) & <u32>load<u16>(entry, TAG_OFFSET_MASK));
    if (offset >= length && offset <= <u32>(out - target)) {
      if (length > <u32>(targetEnd - out)) return false;
      const from = select<usize>(source + 1, out - offset, isLiteral);
      const high = v128.load(from, 16);
      v128.store(out, v128.load(from));
      v128.store(out, high, 16);
      source += 1 + select<u32>((tag >> 2) + 1, kind, isLiteral);
    } else if (isLiteral) {
      const lengthBytes = length > MAX_TAG_LITERAL ? length - MAX_TAG_LITERAL : 0;
      if (lengthBytes > 0) length = loadLittle(source + 1, lengthBytes) + 1;
      source += 1 + lengthBytes;
      if (source > sourceEnd || length - 1 >= <u32>min(sourceEnd - source, targetEnd - out)) return false;
      copyBytes(out, source, length);
      source += length;
    } else {
      if (kind != COPY_1) offset = loadLittle(source + 1, kind == COPY_4 ? 4 : 2);
      if (offset - 1 >= <u32>(out - target) || length > <u32>(targetEnd - out)) return false;
      copyMatch(out, offset, length);
      source += kind == COPY_4 ? 5 : 1 + kind;
    }
    out += length;
  }
  return source == sourceEnd && out == targetEnd;
}
