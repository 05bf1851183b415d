// Dates and times in UTC. One outside the years 0 to 9999 is printed as the nearest inside them.
import { civilFromDays, dayOf, FIRST_DAY, floorDivide, LAST_DAY, monthOf, SECONDS_PER_DAY, yearOf } from "./calendar";
import { printPadded, spreadDigits, ZEROS } from "./print-integer";
import { code, printByte } from "./print-text";

const FIRST_SECOND: i64 = <i64>FIRST_DAY * SECONDS_PER_DAY;
const LAST_SECOND: i64 = <i64>(LAST_DAY + 1) * SECONDS_PER_DAY - 1;
const TICKS_PER_SECOND = memory.data<u32>([1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000]);

/** Prints the last six of eight characters as three pairs with a separator between them. */
@inline
function printPairs(at: usize, characters: u64, separator: u8): usize {
  store<u16>(at, <u16>(characters >> 16));
  store<u8>(at, separator, 2);
  store<u16>(at, <u16>(characters >> 32), 3);
  store<u8>(at, separator, 5);
  store<u16>(at, <u16>(characters >> 48), 6);
  return at + 8;
}

/** YYYY-MM-DD */
@inline
export function printDate(at: usize, days: i64): usize {
  const civil = civilFromDays(<i32>min<i64>(max<i64>(days, FIRST_DAY), LAST_DAY));
  const characters = spreadDigits(10000 * yearOf(civil) + 100 * monthOf(civil) + dayOf(civil)) | ZEROS;
  store<u16>(at, <u16>characters);
  return printPairs(at + 2, characters, code("-"));
}

/** YYYY-MM-DD hh:mm:ss */
export function printDateTime(at: usize, seconds: i64): usize {
  seconds = min(max(seconds, FIRST_SECOND), LAST_SECOND);
  const days = floorDivide(seconds, SECONDS_PER_DAY);
  const time = <u32>(seconds - days * SECONDS_PER_DAY);
  const characters = spreadDigits(10000 * (time / 3600) + 100 * ((time / 60) % 60) + (time % 60)) | ZEROS;
  return printPairs(printByte(printDate(at, days), code(" ")), characters, code(":"));
}

/** The same, with `scale` digits of a second. */
export function printDateTime64(at: usize, ticks: i64, scale: u32): usize {
  const ticksPerSecond = <i64>load<u32>(TICKS_PER_SECOND + 4 * scale);
  const seconds = floorDivide(ticks, ticksPerSecond);
  at = printDateTime(at, seconds);
  if (scale == 0) return at;
  at = printByte(at, code("."));
  const fraction = <u32>(ticks - seconds * ticksPerSecond);
  if (scale <= 8) return printPadded(at, fraction, scale);
  return printByte(printPadded(at, fraction / 10, 8), code("0") + (fraction % 10));
}
