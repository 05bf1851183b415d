// UTF-8 that may be invalid. A character is any byte but a continuation, with the continuations that follow it.

@inline
function isContinuation(byte: u32): bool {
  return (byte & 0xc0) == 0x80;
}

/** A bit for each of the 16 bytes at `at` that starts a character, of which only the first `available` count. */
@inline
export function characterStarts(at: usize, available: u32): u32 {
  const starts = i8x16.bitmask(i8x16.gt_s(v128.load(at), i8x16.splat(<i8>0xbf)));
  return starts & ((1 << min<u32>(available, 16)) - 1);
}

@inline
export function nextCharacter(at: usize, end: usize): usize {
  do at++;
  while (at < end && isContinuation(load<u8>(at)));
  return at;
}

@inline
export function encodedSize(codePoint: u32): u32 {
  return 1 + <u32>(codePoint >= 0x80) + <u32>(codePoint >= 0x800) + <u32>(codePoint >= 0x10000);
}

/** The code point of a character of `size` bytes, two or more, or 0 if that is not how one is encoded. */
@inline
export function decode(at: usize, size: u32): u32 {
  const lead: u32 = load<u8>(at);
  if (clz<u32>(~(lead << 24)) != size) return 0;
  let codePoint = lead & (0x7f >> size);
  for (let i: u32 = 1; i < size; i++) codePoint = (codePoint << 6) | (<u32>load<u8>(at + i) & 0x3f);
  return encodedSize(codePoint) == size ? codePoint : 0;
}

/** Writes a code point, and returns where it ends. */
@inline
export function encode(at: usize, codePoint: u32): usize {
  const size = encodedSize(codePoint);
  for (let i = size - 1; i > 0; i--) {
    store<u8>(at + i, 0x80 | (codePoint & 0x3f));
    codePoint >>= 6;
  }
  store<u8>(at, size == 1 ? codePoint : (0xff00 >> size) | codePoint);
  return at + size;
}
