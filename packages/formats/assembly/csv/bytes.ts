import { SPACE } from "../../../kernels/assembly/lib/parse-time";

export const TAB: u32 = 0x09;
export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const QUOTE: u32 = 0x22;
export const APOSTROPHE: u32 = 0x27;
export const OPEN_PAREN: u32 = 0x28;
export const CLOSE_PAREN: u32 = 0x29;
export const BACKSLASH: u32 = 0x5c;
export const CRLF: u32 = CR | (LF << 8);

@inline
export function byteAt(at: usize): u32 {
  return <u32>load<u8>(at);
}

@inline
export function isPadding(byte: u32): bool {
  return byte == SPACE || byte == TAB;
}

@inline
export function splat(byte: u32): v128 {
  return i8x16.splat(<i8>byte);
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
