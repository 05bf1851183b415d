// Second passes over a value's text, in place, which keep it from being taken for the syntax around it.
import { code } from "../../kernels/assembly/lib/print-text";
import { GUARD_CSV, GUARD_FORMULA, GUARD_MARKDOWN } from "../src/output/row-layout";

/** Returns the text's new end, which is past `limit` if it does not fit. */
export function guardText(start: usize, end: usize, limit: usize, guard: u32): usize {
  let added: usize = 0;
  for (let at = start; at < end; at++) added += <usize>needsEscape(at, start, guard);
  if (end + added > limit) return end + added;
  const mark = guard == GUARD_CSV ? code('"') : guard == GUARD_MARKDOWN ? code("\\") : code("'");
  for (let from = end, to = end + added; to > from; ) {
    const isEscaped = needsEscape(--from, start, guard);
    store<u8>(--to, load<u8>(from));
    if (isEscaped) store<u8>(--to, mark);
  }
  return end + added;
}

@inline
function needsEscape(at: usize, start: usize, guard: u32): bool {
  const byte = load<u8>(at);
  if (guard == GUARD_CSV) return byte == code('"');
  if (guard == GUARD_FORMULA) return at == start && isAmong(byte, "=+-@\t\r");
  // Brackets make a link only with a parenthesis after them.
  if (byte == code("(")) return at > start && load<u8>(at - 1) == code("]");
  return isAmong(byte, "|<*_`&~");
}

@inline
function isAmong(byte: u8, characters: string): bool {
  for (let i = 0; i < characters.length; i++) if (load<u16>(changetype<usize>(characters) + 2 * i) == byte) return true;
  return false;
}
