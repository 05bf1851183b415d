// One value at a time as text, for emitted loops to call. Each makes `view` the string, in the arena if it is long.
import { finishString } from "./lib/new-string";
import { printDecimal, printWideDecimal } from "./lib/print-decimal";
import { printFloat32, printFloat64 } from "./lib/print-float";
import { printSigned, printUnsigned } from "./lib/print-integer";
import { PRINT_ROOM, printBool } from "./lib/print-text";
import { printDate, printDateTime, printDateTime64 } from "./lib/print-time";
import { allocateBytes } from "./lib/view";

export function unsignedToString(view: usize, value: u64, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printUnsigned(start, value), arena);
}

export function signedToString(view: usize, value: i64, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printSigned(start, value), arena);
}

export function float32ToString(view: usize, value: f32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printFloat32(start, value), arena);
}

export function float64ToString(view: usize, value: f64, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printFloat64(start, value), arena);
}

export function boolToString(view: usize, value: u32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printBool(start, value), arena);
}

/** For Date and Date32. */
export function dateToString(view: usize, days: i32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printDate(start, days), arena);
}

export function dateTimeToString(view: usize, seconds: u32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printDateTime(start, seconds), arena);
}

export function dateTime64ToString(view: usize, ticks: i64, scale: u32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printDateTime64(start, ticks, scale), arena);
}

export function decimalToString(view: usize, unscaled: i64, scale: u32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printDecimal(start, unscaled, scale), arena);
}

export function wideDecimalToString(view: usize, address: usize, scale: u32, arena: usize): void {
  const start = allocateBytes(arena, PRINT_ROOM);
  finishString(view, start, printWideDecimal(start, address, scale), arena);
}
