import { BACKSLASH, byteAt, CR, LF, QUOTE, SPACE, splat, TAB } from "../../../kernels/assembly/lib/ascii";

export { BACKSLASH, byteAt, CR, LF, QUOTE, splat, TAB };

export const APOSTROPHE: u32 = 0x27;
export const OPEN_PAREN: u32 = 0x28;
export const CLOSE_PAREN: u32 = 0x29;
export const CRLF: u32 = CR | (LF << 8);

@inline
export function isPadding(byte: u32): bool {
  return byte == SPACE || byte == TAB;
}

/** The first place from `start` that holds the byte, or `end` or beyond if there is none. */
@inline
export function find(byte: u32, start: usize, end: usize): usize {
  let at = start;
  for (; at < end; at += 16) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(at), splat(byte)));
    if (found != 0) return at + ctz<u32>(found);
  }
  return at;
}
