// Changing the case of letters.
import { beginString, finishString } from "./new-string";
import { decode, encode, nextCharacter } from "./utf8";
import { bytesOf, copyBytes, isInline, lengthOf } from "./view";

const CAPITAL_A: u8 = 0x41;
const SMALL_A: u8 = 0x61;
const LETTERS: i8 = 26;

/** Changes the case of the ASCII letters from `a`, which is a capital or a small one, to z. */
@inline
function flipLetters(bytes: v128, a: u8): v128 {
  const isLetter = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(a)), i8x16.splat(LETTERS));
  return v128.xor(bytes, v128.and(isLetter, i8x16.splat(CAPITAL_A ^ SMALL_A)));
}

@inline
function flipString(target: usize, text: usize, a: u8, arena: usize): void {
  const length = lengthOf(text);
  if (isInline(length)) {
    // Neither a short length nor the padding looks like a letter.
    v128.store(target, flipLetters(v128.load(text), a));
    return;
  }
  const source = bytesOf(text);
  const start = beginString(arena, length);
  for (let at: u32 = 0; at < length; at += 16) v128.store(start + at, flipLetters(v128.load(source + at), a));
  finishString(target, start, start + length, arena);
}

export function lower(target: usize, text: usize, arena: usize): void {
  flipString(target, text, CAPITAL_A, arena);
}

export function upper(target: usize, text: usize, arena: usize): void {
  flipString(target, text, SMALL_A, arena);
}

/**
 * Lowers ASCII letters, and maps other characters through a table. That has a `u16` for each of the first
 * `codePoints`: the bits in which it differs from its replacement. Invalid bytes are kept.
 */
export function foldCase(target: usize, text: usize, table: usize, codePoints: u32, arena: usize): void {
  let at = bytesOf(text);
  const end = at + lengthOf(text);
  // At worst, two bytes become three.
  const start = beginString(arena, (<u64>lengthOf(text) * 3) / 2);
  let out = start;
  while (at < end) {
    const bytes = v128.load(at);
    const ascii = min<u32>(ctz<u32>(i8x16.bitmask(bytes) | (1 << 16)), <u32>(end - at));
    if (ascii > 0) {
      v128.store(out, flipLetters(bytes, CAPITAL_A));
      at += ascii;
      out += ascii;
      continue;
    }
    const size = <u32>(nextCharacter(at, end) - at);
    const codePoint = size > 1 ? decode(at, size) : 0;
    const change: u32 = codePoint < codePoints ? load<u16>(table + 2 * codePoint) : 0;
    if (change == 0) {
      copyBytes(out, at, size);
      out += size;
    } else {
      out = encode(out, codePoint ^ change);
    }
    at += size;
  }
  finishString(target, start, out, arena);
}
