// Each of these reads a number into the eight bytes at `target`, if all of the text is one.
import { byteAt, MINUS } from "../lib/ascii";
import { parseFloat } from "../lib/parse-float";
import { parseInteger } from "../lib/parse-integer";

/** An i64 if it has a minus sign, and otherwise a u64. */
export function readInteger(start: usize, end: usize, target: usize): bool {
  const length = <u32>(end - start);
  return byteAt(start) == MINUS ? parseInteger<i64>(start, length, target) : parseInteger<u64>(start, length, target);
}

export function readFloat(start: usize, end: usize, target: usize): bool {
  return parseFloat<f64>(start, <u32>(end - start), target);
}
