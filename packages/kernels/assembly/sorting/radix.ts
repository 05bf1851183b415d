// A most-significant-digit radix sort. Each pass spreads a range of rows over about as many buckets as it has rows,
// between its least and greatest digit, so narrow values cost no more passes for being stored wide.
import { COUNTERS_BYTES, ENTRY_BYTES, MAX_RADIX_BITS, TASK_BYTES } from "../../src/sorting/layout";
import { digitAt, END, firstMismatch, keyIndexOf, positionAfter, startOfKey } from "./digits";

// An entry is a row and one of its digits.
const ENTRY_DIGIT = 0;
const ENTRY_ROW = 8;

// A task is a range of two or more entries that agree before some position. Tasks never overlap, and they wait on a
// stack in the heap, since strings can nest them deeper than the call stack goes.
const TASK_POSITION = 0;
const TASK_START = 8;
const TASK_END = 12;

/** Up to this many entries are sorted by insertion. */
const FEW: u32 = 24;

/** Sorts two or more UInt32 indexes of a run's rows, as far as is needed to settle the first `limit`. */
export function sortIndexes(order: usize, run: usize, indexes: usize, count: u32, limit: u32, scratch: usize): void {
  const counters = scratch;
  const entries = counters + COUNTERS_BYTES;
  const spare = entries + count * ENTRY_BYTES;
  const stack = spare + count * ENTRY_BYTES;
  const wantedEnd = entries + limit * ENTRY_BYTES;
  for (let i: u32 = 0; i < count; i++) store<u32>(entries + i * ENTRY_BYTES, load<u32>(indexes + 4 * i), ENTRY_ROW);

  let top = push(stack, startOfKey(order, 0), entries, spare);
  while (top > stack) {
    top -= TASK_BYTES;
    const position = load<u64>(top, TASK_POSITION);
    const start = load<u32>(top, TASK_START);
    const end = load<u32>(top, TASK_END);
    if (start >= wantedEnd) continue;

    let least = u64.MAX_VALUE;
    let greatest: u64 = 0;
    for (let entry = start; entry < end; entry += ENTRY_BYTES) {
      const digit = digitAt(order, position, run, load<u32>(entry, ENTRY_ROW));
      store<u64>(entry, digit, ENTRY_DIGIT);
      least = min(least, digit);
      greatest = max(greatest, digit);
    }
    if (least == greatest) {
      top = push(top, nextMismatch(order, run, positionAfter(order, position, least), start, end), start, end);
    } else if (end - start <= FEW * ENTRY_BYTES) {
      top = finish(order, position, start, start, end, top);
    } else {
      top = spread(order, position, start, end, wantedEnd, least, greatest - least, spare, counters, top);
    }
  }
  for (let i: u32 = 0; i < limit; i++) store<u32>(indexes + 4 * i, load<u32>(entries + i * ENTRY_BYTES, ENTRY_ROW));
}

/** Adds a task, unless the rows have no more digits, and returns the stack's new top. */
@inline
function push(top: usize, position: u64, start: usize, end: usize): usize {
  if (position == END) return top;
  store<u64>(top, position, TASK_POSITION);
  store<u32>(top, start, TASK_START);
  store<u32>(top, end, TASK_END);
  return top + TASK_BYTES;
}

/** The first position, from `earliest` on, at which any two of the rows differ. This skips a long common prefix. */
function nextMismatch(order: usize, run: usize, earliest: u64, start: usize, end: usize): u64 {
  const first = load<u32>(start, ENTRY_ROW);
  let found = END;
  for (let entry = start + ENTRY_BYTES; entry < end && found > earliest; entry += ENTRY_BYTES) {
    found = min(found, firstMismatch(order, keyIndexOf(earliest), run, first, run, load<u32>(entry, ENTRY_ROW)));
  }
  return found;
}

/** One radix pass, by way of `spare`. Crowded buckets become tasks, and the stretches between them are finished. */
function spread(
  order: usize,
  position: u64,
  start: usize,
  end: usize,
  wantedEnd: usize,
  least: u64,
  range: u64,
  spare: usize,
  counters: usize,
  top: usize,
): usize {
  const bits = min<i32>(32 - clz<u32>(<u32>(end - start) / ENTRY_BYTES), MAX_RADIX_BITS);
  const shift = <u64>max<i32>(64 - <i32>clz(range) - bits, 0);
  const countersEnd = counters + 4 * (<usize>(range >> shift) + 1);
  memory.fill(counters, 0, countersEnd - counters);
  for (let entry = start; entry < end; entry += ENTRY_BYTES) {
    const counter = counters + 4 * <usize>((load<u64>(entry, ENTRY_DIGIT) - least) >> shift);
    store<u32>(counter, load<u32>(counter) + ENTRY_BYTES);
  }

  // Each counter becomes its bucket's offset. The buckets that lie wholly past the limit are dropped.
  let keptEnd = counters;
  for (let offset: usize = 0; keptEnd < countersEnd && start + offset < wantedEnd; keptEnd += 4) {
    const bytes = load<u32>(keptEnd);
    store<u32>(keptEnd, offset);
    offset += bytes;
  }
  for (let entry = start; entry < end; entry += ENTRY_BYTES) {
    const counter = counters + 4 * <usize>((load<u64>(entry, ENTRY_DIGIT) - least) >> shift);
    if (counter >= keptEnd) continue;
    const offset = load<u32>(counter);
    v128.store(spare + offset, v128.load(entry));
    store<u32>(counter, offset + ENTRY_BYTES);
  }

  let stretch: usize = 0;
  let bucket: usize = 0;
  for (let counter = counters; counter < keptEnd; counter += 4) {
    const next = load<u32>(counter);
    if (next - bucket > FEW * ENTRY_BYTES) {
      top = finish(order, position, spare + stretch, start + stretch, start + bucket, top);
      for (let at = bucket; at < next; at += ENTRY_BYTES) v128.store(start + at, v128.load(spare + at));
      const rest = shift == 0 ? positionAfter(order, position, load<u64>(start + bucket, ENTRY_DIGIT)) : position;
      top = push(top, rest, start + bucket, start + next);
      stretch = next;
    }
    bucket = next;
  }
  return finish(order, position, spare + stretch, start + stretch, start + bucket, top);
}

/** Fills a range by insertion from entries that are nearly in order, or few. Those that tie become tasks. */
function finish(order: usize, position: u64, source: usize, start: usize, end: usize, top: usize): usize {
  for (let entry = start; entry < end; entry += ENTRY_BYTES, source += ENTRY_BYTES) {
    const moved = v128.load(source);
    const digit = load<u64>(source, ENTRY_DIGIT);
    let hole = entry;
    for (; hole > start && load<u64>(hole - ENTRY_BYTES, ENTRY_DIGIT) > digit; hole -= ENTRY_BYTES) {
      v128.store(hole, v128.load(hole - ENTRY_BYTES));
    }
    v128.store(hole, moved);
  }
  for (let first = start; first < end; ) {
    const digit = load<u64>(first, ENTRY_DIGIT);
    let next = first + ENTRY_BYTES;
    while (next < end && load<u64>(next, ENTRY_DIGIT) == digit) next += ENTRY_BYTES;
    if (next - first > <usize>ENTRY_BYTES) top = push(top, positionAfter(order, position, digit), first, next);
    first = next;
  }
  return top;
}

/** Writes the UInt32 indexes of `count` rows that lie `stride` apart. */
export function listRows(indexes: usize, count: u32, stride: u32): void {
  for (let i: u32 = 0; i < count; i++) store<u32>(indexes + 4 * i, i * stride);
}
