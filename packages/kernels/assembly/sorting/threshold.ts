// Under a limit, nearly every row loses to the threshold on its first key. Those are ruled out a group at a time,
// with vector comparisons on the column as it is stored, and only the rest are compared in full.
import {
  KEY_INVERSION,
  KEY_NULLS_FIRST,
  KEY_STORAGE,
  RUN_ROWS,
  STORAGE_F32,
  STORAGE_F64,
  STORAGE_I8,
  STORAGE_I16,
  STORAGE_I32,
  STORAGE_I64,
  STORAGE_U8,
  STORAGE_U16,
  STORAGE_U32,
  STORAGE_U64,
} from "../../src/sorting/layout";
import { digitAt, END, firstMismatch, keyAt, nullsOf, VALUE_PIECE, valueDigit, valuesOf } from "./digits";

/** The rows whose null mask fills a vector. A set of them is a bit for each. */
const GROUP: u32 = 16;
const ALL: u32 = (1 << GROUP) - 1;

/** Writes the indexes of the run's rows that come strictly before the one row of `threshold`, and counts them. */
export function selectBefore(order: usize, run: usize, threshold: usize, indexes: usize): u32 {
  switch (<i32>load<u8>(keyAt(order, 0), KEY_STORAGE)) {
    case STORAGE_U8: return selectAs<i8>(order, run, threshold, indexes, i8x16.splat(i8.MIN_VALUE));
    case STORAGE_U16: return selectAs<i16>(order, run, threshold, indexes, i16x8.splat(i16.MIN_VALUE));
    case STORAGE_U32: return selectAs<i32>(order, run, threshold, indexes, i32x4.splat(i32.MIN_VALUE));
    case STORAGE_U64: return selectAs<i64>(order, run, threshold, indexes, i64x2.splat(i64.MIN_VALUE));
    case STORAGE_I8: return selectAs<i8>(order, run, threshold, indexes, i8x16.splat(0));
    case STORAGE_I16: return selectAs<i16>(order, run, threshold, indexes, i8x16.splat(0));
    case STORAGE_I32: return selectAs<i32>(order, run, threshold, indexes, i8x16.splat(0));
    case STORAGE_I64: return selectAs<i64>(order, run, threshold, indexes, i8x16.splat(0));
    case STORAGE_F32: return selectAs<f32>(order, run, threshold, indexes, f32x4.splat(-0.0));
    case STORAGE_F64: return selectAs<f64>(order, run, threshold, indexes, f64x2.splat(-0.0));
    default: return selectAs<v128>(order, run, threshold, indexes, i8x16.splat(0));
  }
}

/** `T` is the signed type of the first key's width, or `v128` for a string. `sign` marks an unsigned or float's top bit. */
function selectAs<T>(order: usize, run: usize, threshold: usize, indexes: usize, sign: v128): u32 {
  const key = keyAt(order, 0);
  const rows = load<u32>(run, RUN_ROWS);
  const values = valuesOf(key, run);
  const nulls = nullsOf(key, run);
  const bound = valuesOf(key, threshold);
  const inversion = i64x2.splat(load<u64>(key, KEY_INVERSION));
  // The bits to flip so that a greater lane is a later row.
  const flip = isFloat<T>() ? v128.and(sign, inversion) : v128.xor(sign, inversion);

  const nullsFirst = load<bool>(key, KEY_NULLS_FIRST);
  const isBoundNull = load<bool>(nullsOf(key, threshold));
  const openIfNull = nullsFirst || isBoundNull ? ALL : 0;
  let count: u32 = 0;
  for (let first: u32 = 0; first < rows; first += GROUP) {
    const size = min(GROUP, rows - first);
    const group = values + first * sizeof<T>();
    let beaten: u32;
    if (isBoundNull) beaten = nullsFirst ? ALL : 0;
    else if (isVector<T>()) beaten = stringsAfter(key, group, size, bound);
    else beaten = numbersAfter<T>(group, bound, flip);

    const isNull = <u32>i8x16.bitmask(i8x16.neg(v128.load(nulls + first)));
    let open = ((isNull & openIfNull) | ~(isNull | beaten)) & (ALL >> (GROUP - size));
    for (; open != 0; open &= open - 1) {
      const row = first + ctz(open);
      if (isBefore(order, run, row, threshold)) store<u32>(indexes + 4 * count++, row);
    }
  }
  return count;
}

/** No comparison with NaN holds, so that is left to the full one. */
@inline
function numbersAfter<T>(group: usize, bound: usize, flip: v128): u32 {
  const bounds = v128.xor(v128.load_splat<T>(bound), flip);
  let after: u32 = 0;
  for (let vector: u32 = 0; vector < <u32>sizeof<T>(); vector++) {
    const lanes = v128.gt<T>(v128.xor(v128.load(group + vector * sizeof<v128>()), flip), bounds);
    after |= laneBits<T>(lanes) << (vector * (GROUP / sizeof<T>()));
  }
  return after;
}

@inline
function laneBits<T>(lanes: v128): u32 {
  if (sizeof<T>() == 8) return i64x2.bitmask(lanes);
  if (sizeof<T>() == 4) return i32x4.bitmask(lanes);
  return sizeof<T>() == 2 ? i16x8.bitmask(lanes) : i8x16.bitmask(lanes);
}

function stringsAfter(key: usize, group: usize, size: u32, bound: usize): u32 {
  const digit = valueDigit(key, bound, 0, VALUE_PIECE);
  let after: u32 = 0;
  for (let row: u32 = 0; row < size; row++) after |= u32(valueDigit(key, group, row, VALUE_PIECE) > digit) << row;
  return after;
}

function isBefore(order: usize, run: usize, row: u32, threshold: usize): bool {
  const position = firstMismatch(order, 0, run, row, threshold, 0);
  return position != END && digitAt(order, position, run, row) < digitAt(order, position, threshold, 0);
}
