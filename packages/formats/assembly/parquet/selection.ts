// Filtering rows by what was decided about their dictionary entries.

/** Sets the bytes at `count` UInt32 indexes to 1. */
export function mark(marks: usize, indexes: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i++) store<u8>(marks + load<u32>(indexes + 4 * i), 1);
}

/** Lists those of `count` rows whose entry is marked. With `rows` 0 they are the first `count`. */
export function keepMarked(kept: usize, rows: usize, count: u32, entries: usize, marks: usize): u32 {
  let next = kept;
  if (rows == 0) for (let row: u32 = 0; row < count; row++) next = keepIfMarked(next, row, entries, marks);
  else for (let i: u32 = 0; i < count; i++) next = keepIfMarked(next, load<u32>(rows + 4 * i), entries, marks);
  return <u32>(next - kept) / 4;
}

@inline
function keepIfMarked(next: usize, row: u32, entries: usize, marks: usize): usize {
  store<u32>(next, row);
  return next + 4 * <u32>load<u8>(marks + load<u32>(entries + 4 * row));
}
