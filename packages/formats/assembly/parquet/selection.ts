// Filtering rows by what was decided about their dictionary entries.

/** Sets the bytes at `count` UInt32 indexes to 1. */
export function mark(marks: usize, indexes: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) store<u8>(marks + load<u32>(indexes + 4 * i), 1);
}

/** Lists those of `count` rows whose entry is marked. With `rows` 0 they are the first `count`. */
export function keepMarked(kept: usize, rows: usize, count: u32, entries: usize, marks: usize): u32 {
  let next = kept;
  for (let i: u32 = 0; i < count; i++) {
    const row = rows == 0 ? i : load<u32>(rows + 4 * i);
    store<u32>(next, row);
    next += 4 * <u32>load<u8>(marks + load<u32>(entries + 4 * row));
  }
  return <u32>(next - kept) / 4;
}
