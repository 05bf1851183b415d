// Quickselect, for the quantiles.
import { scrambled } from "./random";

/** Moves to the front the values below the pivot, or up to it, and returns how many. It has no branch to mispredict. */
@inline
function partition<T>(values: usize, count: u32, pivot: T, takesEqual: bool): u32 {
  let front = values;
  for (let at = values, end = values + count * sizeof<T>(); at < end; at += sizeof<T>()) {
    const value = load<T>(at);
    store<T>(at, load<T>(front));
    store<T>(front, value);
    front += <usize>(takesEqual ? value <= pivot : value < pivot) * sizeof<T>();
  }
  return <u32>((front - values) / sizeof<T>());
}

@inline
function drawn<T>(values: usize, count: u32, draw: u64): T {
  return load<T>(values + (<u32>(scrambled(draw) >> 32) % count) * sizeof<T>());
}

function selectAs<T>(values: usize, count: u32, rank: u32): void {
  for (let draw: u64 = count; count > 1; draw += 3) {
    const a = drawn<T>(values, count, draw);
    const b = drawn<T>(values, count, draw + 1);
    const pivot = max<T>(min<T>(a, b), min<T>(max<T>(a, b), drawn<T>(values, count, draw + 2)));
    let front = partition<T>(values, count, pivot, false);
    if (rank < front) {
      count = front;
      continue;
    }
    // The pivot is the least value, so its copies are split off instead.
    if (front == 0) front = partition<T>(values, count, pivot, true);
    if (rank < front) return;
    values += front * sizeof<T>();
    count -= front;
    rank -= front;
  }
}

/** Puts at `rank` the value that sorting would, with none greater before it and none less after. None may be NaN. */
export function selectRank(values: usize, count: u32, rank: u32, width: u32, isSigned: bool, isFloat: bool): void {
  if (isFloat) {
    if (width == 4) selectAs<f32>(values, count, rank);
    else selectAs<f64>(values, count, rank);
  } else if (isSigned) {
    if (width == 1) selectAs<i8>(values, count, rank);
    else if (width == 2) selectAs<i16>(values, count, rank);
    else if (width == 4) selectAs<i32>(values, count, rank);
    else selectAs<i64>(values, count, rank);
  } else if (width == 1) selectAs<u8>(values, count, rank);
  else if (width == 2) selectAs<u16>(values, count, rank);
  else if (width == 4) selectAs<u32>(values, count, rank);
  else selectAs<u64>(values, count, rank);
}
