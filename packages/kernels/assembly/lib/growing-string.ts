// Writing a string whose length is not known beforehand. There is one at a time, and nothing else may use its arena.
import { beginString, finishString } from "./new-string";
import { copyBytes } from "./view";

let arena: usize = 0;
let start: usize = 0;
let cursor: usize = 0;
let limit: usize = 0;

@inline
export function beginGrowing(source: usize, expectedBytes: u32): void {
  arena = source;
  cursor = start = beginString(arena, expectedBytes);
  limit = start + expectedBytes;
}

/** Where to write up to `bytes` more. Tell `writtenUpTo` where they end. */
@inline
export function roomFor(bytes: u32): usize {
  if (bytes > <u32>(limit - cursor)) grow(bytes);
  return cursor;
}

@inline
export function writtenUpTo(end: usize): void {
  cursor = end;
}

@inline
export function appendBytes(from: usize, to: usize): void {
  const length = <u32>(to - from);
  copyBytes(roomFor(length), from, length);
  cursor += length;
}

@inline
export function appendByte(byte: u32): void {
  store<u8>(roomFor(1), byte);
  cursor++;
}

@inline
export function finishGrowing(target: usize): void {
  finishString(target, start, cursor, arena);
}

function grow(bytes: u32): void {
  const length = cursor - start;
  const size = <u64>length + max<u32>(bytes, <u32>length) + 16;
  const moved = beginString(arena, size);
  memory.copy(moved, start, length);
  start = moved;
  cursor = moved + length;
  limit = moved + <usize>size;
}
