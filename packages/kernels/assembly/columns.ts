// Moving values about, whatever they mean.
import { LIST_BYTES, LIST_LENGTH, LIST_START } from "../../chunk/src/column/list-layout";
import { lengthOf, moveToArena } from "./lib/view";

/** Writes `count` UInt64 values that lie `distance` apart, from `first` on. They wrap at 2^64. */
export function countBy(target: usize, first: u64, distance: u64, count: u32): void {
  const step = i64x2.splat(4 * distance);
  let low = i64x2.replace_lane(i64x2.splat(first), 1, first + distance);
  let high = i64x2.add(low, i64x2.splat(2 * distance));
  for (const end = target + 8 * count; target < end; target += 32) {
    v128.store(target, low);
    v128.store(target, high, 16);
    low = i64x2.add(low, step);
    high = i64x2.add(high, step);
  }
}

@inline
function gatherAs<T>(target: usize, source: usize, indexes: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    store<T>(target + i * sizeof<T>(), load<T>(source + load<u32>(indexes + 4 * i) * sizeof<T>()));
  }
}

/** Copies the values at `count` UInt32 indexes. */
export function gather(target: usize, source: usize, width: u32, indexes: usize, count: u32): void {
  if (width == 1) gatherAs<u8>(target, source, indexes, count);
  else if (width == 2) gatherAs<u16>(target, source, indexes, count);
  else if (width == 4) gatherAs<u32>(target, source, indexes, count);
  else if (width == 8) gatherAs<u64>(target, source, indexes, count);
  else gatherAs<v128>(target, source, indexes, count);
}

/** Moves the bytes of `count` strings, whose views lie `stride` bytes apart, into an arena. */
export function ownStrings(views: usize, stride: u32, count: u32, arena: usize): void {
  for (let i: u32 = 0; i < count; i++) moveToArena(views + i * stride, arena);
}

/** The total length of `count` strings. */
export function sumLengths(views: usize, count: u32): f64 {
  let sum: u64 = 0;
  for (let i: u32 = 0; i < count; i++) sum += lengthOf(views + i * sizeof<v128>());
  return <f64>sum;
}

export function countElements(lists: usize, count: u32): f64 {
  let total: u64 = 0;
  for (let i: u32 = 0; i < count; i++) total += load<u32>(lists + i * LIST_BYTES, LIST_LENGTH);
  return <f64>total;
}

/** Writes the index of every element of some lists, and at `packed` the lists that those make if put from `start` on. */
export function listElements(indexes: usize, packed: usize, start: u32, lists: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) {
    const first = load<u32>(lists + i * LIST_BYTES, LIST_START);
    const length = load<u32>(lists + i * LIST_BYTES, LIST_LENGTH);
    for (let k: u32 = 0; k < length; k++, indexes += 4) store<u32>(indexes, first + k);
    store<u32>(packed + i * LIST_BYTES, start, LIST_START);
    store<u32>(packed + i * LIST_BYTES, length, LIST_LENGTH);
    start += length;
  }
}

// JavaScript copies and fills shared memory a word or a byte at a time; these run at the speed of the memory.

export function copy(target: usize, source: usize, bytes: u32): void {
  memory.copy(target, source, bytes);
}

export function clear(target: usize, bytes: u32): void {
  memory.fill(target, 0, bytes);
}
