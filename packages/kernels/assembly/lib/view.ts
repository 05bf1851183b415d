// String views, for every module. A `view` is the address of one; its layout is in the chunk package.
import {
  ARENA_CURSOR,
  ARENA_END,
  MAX_INLINE_BYTES,
  VIEW_ADDRESS,
  VIEW_LENGTH,
  VIEW_PREFIX,
} from "../../../chunk/src/column/string-layout";

const ADDRESS_LANE: u8 = <u8>(VIEW_ADDRESS / 4);

@external("host", "growArena")
declare function growArena(arena: usize, bytes: u32): void;

@inline
export function lengthOf(view: usize): u32 {
  return load<u32>(view, VIEW_LENGTH);
}

@inline
export function isInline(length: u32): bool {
  return length <= <u32>MAX_INLINE_BYTES;
}

/** Where the string's bytes are. For a short one that is inside the view, so they move when it does. */
@inline
export function bytesOf(view: usize): usize {
  return select<usize>(view + VIEW_PREFIX, load<u32>(view, VIEW_ADDRESS), isInline(lengthOf(view)));
}

@inline
export function endOf(view: usize): usize {
  return bytesOf(view) + lengthOf(view);
}

/** Makes `view` the string of `length` bytes at `start`. A long string's bytes must outlive the view. */
@inline
export function setView(view: usize, start: usize, length: u32): void {
  const positions = i8x16(0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
  const kept = i8x16.lt_s(positions, i8x16.splat(<i8>min<u32>(length, MAX_INLINE_BYTES)));
  const inline = i32x4.replace_lane(v128.and(v128.load(start - VIEW_PREFIX), kept), 0, length);
  const last = select<u32>(i32x4.extract_lane(inline, ADDRESS_LANE), <u32>start, isInline(length));
  v128.store(view, i32x4.replace_lane(inline, ADDRESS_LANE, last));
}

/** Takes `bytes` from an arena. Up to 32 bytes past them may be written too, until the next allocation. */
@inline
export function allocateBytes(arena: usize, bytes: u32): usize {
  if (bytes > load<u32>(arena, ARENA_END) - load<u32>(arena, ARENA_CURSOR)) growArena(arena, bytes);
  const start = load<u32>(arena, ARENA_CURSOR);
  store<u32>(arena, start + bytes, ARENA_CURSOR);
  return start;
}

/** Copies in whole vectors, which beats `memory.copy` on short runs but writes up to 15 bytes too many. */
@inline
export function copyBytes(target: usize, source: usize, length: u32): void {
  for (let at: u32 = 0; at < length; at += 16) v128.store(target + at, v128.load(source + at));
}

/** Moves a long string's bytes into the arena. */
@inline
export function moveToArena(view: usize, arena: usize): void {
  const length = lengthOf(view);
  if (isInline(length)) return;
  const start = allocateBytes(arena, length);
  copyBytes(start, load<u32>(view, VIEW_ADDRESS), length);
  store<u32>(view, start, VIEW_ADDRESS);
}

/** The offset of the first difference between two runs of bytes, or at least `length` if there is none. */
@inline
export function firstDifference(a: usize, b: usize, length: u32): u32 {
  let at: u32 = 0;
  for (; at < length; at += 16) {
    const differs = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differs != 0) return at + ctz<u32>(differs);
  }
  return at;
}

@inline
export function viewsEqual(a: usize, b: usize): bool {
  const differs = i8x16.bitmask(i8x16.ne(v128.load(a), v128.load(b)));
  if (differs == 0) return true;
  const length = lengthOf(a);
  if (isInline(length) || ctz<u32>(differs) < <u32>VIEW_ADDRESS) return false;
  return firstDifference(load<u32>(a, VIEW_ADDRESS), load<u32>(b, VIEW_ADDRESS), length) >= length;
}

/** Negative, zero or positive, by byte order. */
@inline
export function compareViews(a: usize, b: usize): i32 {
  const common = min(lengthOf(a), lengthOf(b));
  const left = bytesOf(a);
  const right = bytesOf(b);
  const at = firstDifference(left, right, common);
  if (at < common) return <i32>load<u8>(left + at) - <i32>load<u8>(right + at);
  return <i32>lengthOf(a) - <i32>lengthOf(b);
}
