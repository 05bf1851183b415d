// Filtering rows by what was decided about their dictionary entries.

/** Sets the bytes at `count` UInt32 indexes to 1. */
export function mark(marks: usize, indexes: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) store<u8>(marks + load<u32>(indexes + 4 * i), 1);
}

/** Lists those of `count` rows whose entry is marked. */
export function keepMarked(kept: usize, count: u32, entries: usize, marks: usize): u32 {
  let next = kept;
  let row: u32 = 0;
  for (; row + 4 <= count; row += 4) {
    next = keepIfMarked(keepIfMarked(next, row, entries, marks), row + 1, entries, marks);
    next = keepIfMarked(keepIfMarked(next, row + 2, entries, marks), row + 3, entries, marks);
  }
  for (; row < count; row++) next = keepIfMarked(next, row, entries, marks);
  return <u32>(next - kept) / 4;
}

@inline
function keepIfMarked(next: usize, row: u32, entries: usize, marks: usize): usize {
  store<u32>(next, row);
  return next + 4 * <u32>load<u8>(marks + load<u32>(entries + 4 * row));
}
