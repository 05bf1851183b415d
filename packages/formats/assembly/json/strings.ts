import { ARENA_CURSOR } from "../../../chunk/src/column/string-layout";
import { isDigit, ZERO } from "../../../kernels/assembly/lib/parse-integer";
import { SLASH } from "../../../kernels/assembly/lib/parse-time";
import { encode } from "../../../kernels/assembly/lib/utf8";
import { allocateBytes } from "../../../kernels/assembly/lib/view";
import { ESCAPED, TOKEN_END, TOKEN_KIND, TOKEN_START } from "../../src/json/layout";
import { BACKSLASH, byteAt, CR, LF, QUOTE, splat, TAB } from "../csv/bytes";

export const LETTER_U: u32 = 0x75;
export const UNIT_ESCAPE_BYTES: u32 = 6;

const HIGH_SURROGATE = 0xd800;
const LOW_SURROGATE = 0xdc00;
const REPLACEMENT = 0xfffd;

/** What a backslash and this letter stand for, or 0. */
@inline
export function escapedByte(letter: u32): u32 {
  if (letter == SLASH || letter == QUOTE || letter == BACKSLASH) return letter;
  if (letter == 0x6e) return LF; // n
  if (letter == 0x74) return TAB; // t
  if (letter == 0x72) return CR; // r
  return letter == 0x62 ? 0x08 : letter == 0x66 ? 0x0c : 0; // b, f
}

/** The value of the `\uXXXX` at `escape`, or -1 if those are not four hexadecimal digits. */
export function codeUnitAt(escape: usize): i32 {
  let unit: u32 = 0;
  for (let at = escape + 2; at < escape + UNIT_ESCAPE_BYTES; at++) {
    const byte = byteAt(at);
    const letter = (byte | 0x20) - 0x61;
    if (!isDigit(byte) && letter >= 6) return -1;
    unit = 16 * unit + (isDigit(byte) ? byte - ZERO : letter + 10);
  }
  return <i32>unit;
}

/** A token's text, as a span: its start, and its length in the upper half. Only one with escapes is copied. */
@inline
export function textOf(token: usize, arena: usize): u64 {
  const start = load<usize>(token, TOKEN_START);
  const end = load<usize>(token, TOKEN_END);
  return load<i32>(token, TOKEN_KIND) & ESCAPED ? unescape(start, end, arena) : span(start, end);
}

@inline
export function startOfSpan(text: u64): usize {
  return <usize>text;
}

@inline
export function lengthOfSpan(text: u64): u32 {
  return <u32>(text >> 32);
}

@inline
function span(start: usize, end: usize): u64 {
  return <u64>start | ((<u64>(end - start)) << 32);
}

/** The scan has checked every escape. None is shorter than what it stands for. */
function unescape(start: usize, end: usize, arena: usize): u64 {
  const target = allocateBytes(arena, <u32>(end - start));
  let to = target;
  for (let at = start; at < end; ) {
    const bytes = v128.load(at);
    v128.store(to, bytes);
    const plain = min<u32>(ctz<u32>(i8x16.bitmask(i8x16.eq(bytes, splat(BACKSLASH))) | (1 << 16)), <u32>(end - at));
    at += plain;
    to += plain;
    if (plain == 16 || at == end) continue;
    if (byteAt(at + 1) != LETTER_U) {
      store<u8>(to++, escapedByte(byteAt(at + 1)));
      at += 2;
      continue;
    }
    let code = codeUnitAt(at);
    at += UNIT_ESCAPE_BYTES;
    if ((code & 0xf800) == HIGH_SURROGATE) {
      const low = code < LOW_SURROGATE && byteAt(at) == BACKSLASH && byteAt(at + 1) == LETTER_U ? codeUnitAt(at) : 0;
      const isPair = (low & 0xfc00) == LOW_SURROGATE;
      code = isPair ? 0x10000 + ((code - HIGH_SURROGATE) << 10) + (low - LOW_SURROGATE) : REPLACEMENT;
      if (isPair) at += UNIT_ESCAPE_BYTES;
    }
    to = encode(to, code);
  }
  store<u32>(arena, to, ARENA_CURSOR);
  return span(target, to);
}
