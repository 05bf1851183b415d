export const TAB: u32 = 0x09;
export const LF: u32 = 0x0a;
export const CR: u32 = 0x0d;
export const SPACE: u32 = 0x20;
export const QUOTE: u32 = 0x22;
export const PLUS: u32 = 0x2b;
export const COMMA: u32 = 0x2c;
export const MINUS: u32 = 0x2d;
export const POINT: u32 = 0x2e;
export const SLASH: u32 = 0x2f;
export const ZERO: u32 = 0x30;
export const COLON: u32 = 0x3a;
export const BACKSLASH: u32 = 0x5c;
export const UNDERSCORE: u32 = 0x5f;
export const LETTER_E: u32 = 0x65;
/** Set in a small letter, and clear in its capital. */
export const SMALL_BIT: u32 = 0x20;

@inline
export function byteAt(at: usize): u32 {
  return <u32>load<u8>(at);
}

@inline
export function splat(byte: u32): v128 {
  return i8x16.splat(<i8>byte);
}

@inline
export function isDigit(byte: u32): bool {
  return byte - ZERO < 10;
}

@inline
export function isLetter(byte: u32): bool {
  return (byte | SMALL_BIT) - 0x61 < 26;
}

@inline
export function isAlphanumeric(byte: u32): bool {
  return isLetter(byte) || isDigit(byte);
}

/** A hexadecimal digit's value, or -1. */
@inline
export function hexDigitOf(byte: u32): i32 {
  const letter = (byte | SMALL_BIT) - 0x61;
  return isDigit(byte) ? <i32>(byte - ZERO) : letter < 6 ? <i32>letter + 10 : -1;
}
