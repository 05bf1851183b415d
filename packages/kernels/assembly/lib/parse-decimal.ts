// Decimal text to a whole number of 10^-scale.
import { multiplyHigh } from "./multiply";
import { POINT } from "./parse-float";
import { isDigit, MINUS, PLUS, ZERO } from "./parse-integer";

@inline
export function decimalBytes(precision: u32): u32 {
  return precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
}

/** Digits with an optional sign and point. As in ClickHouse, those finer than the scale are dropped. */
export function parseDecimal(start: usize, length: u32, precision: u32, scale: u32, target: usize): bool {
  const end = start + length;
  const first = <u32>load<u8>(start);
  const whole = start + <usize>(first == MINUS || first == PLUS);
  let point = end;
  for (let at = whole; at < end; at++) {
    const byte = <u32>load<u8>(at);
    if (byte == POINT && point == end) point = at;
    else if (!isDigit(byte)) return false;
  }
  if (whole + <usize>(point < end) >= end) return false;

  let at = whole;
  while (at < point && <u32>load<u8>(at) == ZERO) at++;
  if (<u32>(point - at) > precision - scale) return false;
  let low: u64 = 0;
  let high: u64 = 0;
  for (; at <= point + scale; at++) {
    if (at == point) continue;
    const digit = at < end ? <u64>(<u32>load<u8>(at) - ZERO) : 0;
    high = 10 * high + multiplyHigh(low, 10);
    low = 10 * low + digit;
    high += <u64>(low < digit);
  }
  if (first == MINUS) storeDecimal(0 - low, ~high + <u64>(low == 0), precision, target);
  else storeDecimal(low, high, precision, target);
  return true;
}

@inline
export function storeDecimal(low: u64, high: u64, precision: u32, target: usize): void {
  const bytes = decimalBytes(precision);
  if (bytes == 4) store<u32>(target, <u32>low);
  else store<u64>(target, low);
  if (bytes == 16) store<u64>(target, high, 8);
}
