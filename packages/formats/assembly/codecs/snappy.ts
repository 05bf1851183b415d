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

export function decodeSnappy(source: usize, sourceBytes: u32, target: usize, targetBytes: u32): bool {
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
    // Kinds alternate unpredictably, so they are told apart by arithmetic, and share one copy.
    const isLiteral = kind == LITERAL;
    const isShort = kind == COPY_1;
    let length = select<u32>(((tag >> 2) & 7) + 4, (tag >> 2) + 1, isShort);
    const operand = <u32>load<u16>(source, 1);
    let offset = select<u32>(((tag >> 5) << 8) | (operand & 0xff), operand, isShort);
    const copyMask = <u32>isLiteral - 1;
    const isAwkward = <u32>(offset < length) | <u32>(offset > <u32>(out - target));
    const isRare = (isAwkward & copyMask) | <u32>(length > WIDE) | <u32>(kind == COPY_4);
    if (!isRare) {
      if (length > <u32>(targetEnd - out)) return false;
      const from = ((out - offset) & copyMask) | ((source + 1) & ~copyMask);
      const high = v128.load(from, 16);
      v128.store(out, v128.load(from));
      v128.store(out, high, 16);
      source += 1 + kind + (length & ~copyMask);
    } else if (isLiteral) {
      const lengthBytes = length > MAX_TAG_LITERAL ? length - MAX_TAG_LITERAL : 0;
      if (lengthBytes > 0) length = loadLittle(source + 1, lengthBytes) + 1;
      source += 1 + lengthBytes;
      if (source > sourceEnd || length - 1 >= <u32>min(sourceEnd - source, targetEnd - out)) return false;
      copyBytes(out, source, length);
      source += length;
    } else {
      if (kind == COPY_4) offset = load<u32>(source, 1);
      if (offset - 1 >= <u32>(out - target) || length > <u32>(targetEnd - out)) return false;
      copyMatch(out, offset, length);
      source += kind == COPY_4 ? 5 : 1 + kind;
    }
    out += length;
  }
  return source == sourceEnd && out == targetEnd;
}
