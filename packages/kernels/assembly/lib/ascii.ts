export const TAB: u32 = 0x09;
export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const QUOTE: u32 = 0x22;
export const BACKSLASH: u32 = 0x5c;
export const UNDERSCORE: u32 = 0x5f;

@inline
export function byteAt(at: usize): u32 {
  return <u32>load<u8>(at);
}

@inline
export function splat(byte: u32): v128 {
  return i8x16.splat(<i8>byte);
}

@inline
export function isLetter(byte: u32): bool {
  return (byte | 0x20) - 0x61 < 26;
}

@inline
export function isAlphanumeric(byte: u32): bool {
  return isLetter(byte) || byte - 0x30 < 10;
}

/** A hexadecimal digit's value, or -1. */
@inline
export function hexDigitOf(byte: u32): i32 {
  const letter = (byte | 0x20) - 0x61;
  return byte - 0x30 < 10 ? <i32>byte - 0x30 : letter < 6 ? <i32>letter + 10 : -1;
}
