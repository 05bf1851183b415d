// Turns one field of each indexed row into a column.
import { VIEW_BYTES } from "../../../chunk/src/column/string-layout";
import { parseFloat } from "../../../kernels/assembly/lib/parse-float";
import { parseInteger } from "../../../kernels/assembly/lib/parse-integer";
import { SPACE, storeDay, storeTicks } from "../../../kernels/assembly/lib/parse-time";
import { FALSE, parseBool, TRUE, wordAt } from "../../../kernels/assembly/lib/parse-word";
import { firstDifference, setView } from "../../../kernels/assembly/lib/view";
import {
  BACKSLASHES,
  DECLARED,
  ESCAPING,
  FIELD_COUNT,
  FIELD_ENDS,
  HAS_ESCAPES,
  HAS_NULLS,
  NULL_TEXT,
  NULL_TEXT_LENGTH,
  PLAIN,
  QUOTES,
  ROW_STARTS,
  SCRATCH,
  TO_BOOL,
  TO_DATE,
  TO_DATE32,
  TO_DATETIME,
  TO_DATETIME64,
  TO_FLOAT32,
  TO_FLOAT64,
  TO_INT8,
  TO_INT16,
  TO_INT32,
  TO_INT64,
  TO_STRING,
  TO_UINT8,
  TO_UINT16,
  TO_UINT32,
  TO_UINT64,
  TRIMS_PADDING,
} from "../../src/csv/layout";
import { byteAt, isPadding, QUOTE } from "./bytes";
import { isCode, keepsItsDigits, readTime, spellPlainly } from "./spelling";
import { undoBackslashes, undoDoubledQuotes } from "./unescape";

/**
 * Converts a field of `rows` rows from row `first`. Returns how many it did before one that did not fit. Strings
 * point into the text and are unescaped there, so convert a field to String only once.
 */
export function convertColumn(
  index: usize,
  field: u32,
  first: u32,
  rows: u32,
  kind: i32,
  spelling: i32,
  scale: u32,
  values: usize,
  nulls: usize,
): u32 {
  // Each case gets a loop of its own, with no choice of type left inside it.
  switch (kind) {
    case TO_UINT8: return convertRows<u8>(TO_UINT8, index, field, first, rows, spelling, scale, values, nulls);
    case TO_UINT16: return convertRows<u16>(TO_UINT16, index, field, first, rows, spelling, scale, values, nulls);
    case TO_UINT32: return convertRows<u32>(TO_UINT32, index, field, first, rows, spelling, scale, values, nulls);
    case TO_UINT64: return convertRows<u64>(TO_UINT64, index, field, first, rows, spelling, scale, values, nulls);
    case TO_INT8: return convertRows<i8>(TO_INT8, index, field, first, rows, spelling, scale, values, nulls);
    case TO_INT16: return convertRows<i16>(TO_INT16, index, field, first, rows, spelling, scale, values, nulls);
    case TO_INT32: return convertRows<i32>(TO_INT32, index, field, first, rows, spelling, scale, values, nulls);
    case TO_INT64: return convertRows<i64>(TO_INT64, index, field, first, rows, spelling, scale, values, nulls);
    case TO_FLOAT32: return convertRows<f32>(TO_FLOAT32, index, field, first, rows, spelling, scale, values, nulls);
    case TO_FLOAT64: return convertRows<f64>(TO_FLOAT64, index, field, first, rows, spelling, scale, values, nulls);
    case TO_BOOL: return convertRows<u8>(TO_BOOL, index, field, first, rows, spelling, scale, values, nulls);
    case TO_DATE: return convertRows<u16>(TO_DATE, index, field, first, rows, spelling, scale, values, nulls);
    case TO_DATE32: return convertRows<i32>(TO_DATE32, index, field, first, rows, spelling, scale, values, nulls);
    case TO_DATETIME: return convertRows<u32>(TO_DATETIME, index, field, first, rows, spelling, scale, values, nulls);
    case TO_DATETIME64: return convertRows<i64>(TO_DATETIME64, index, field, first, rows, spelling, scale, values, nulls);
    default: return convertRows<u8>(TO_STRING, index, field, first, rows, spelling, scale, values, nulls);
  }
}

@inline
function convertRows<T extends number>(
  kind: i32,
  index: usize,
  field: u32,
  first: u32,
  rows: u32,
  spelling: i32,
  scale: u32,
  values: usize,
  nulls: usize,
): u32 {
  const rowBytes = 4 * load<u32>(index, FIELD_COUNT);
  const escaping = load<u32>(index, ESCAPING);
  const hasEscapes = load<bool>(index, HAS_ESCAPES);
  const nullInitial = byteAt(index + NULL_TEXT);
  // ClickHouse's TabSeparated has only one way to write NULL. An empty field there is the type's default.
  const isEmptyNull = escaping != BACKSLASHES || (spelling != DECLARED && kind != TO_STRING) || load<u32>(index, NULL_TEXT_LENGTH) == 0;
  const starts = load<usize>(index, ROW_STARTS) + 4 * first;
  let ends = load<usize>(index, FIELD_ENDS) + first * rowBytes + 4 * field;
  let hasNulls = false;

  for (let row: u32 = 0; row < rows; row++, ends += rowBytes) {
    let start = field == 0 ? load<usize>(starts + 4 * row) : load<usize>(ends - 4) + 1;
    let end = load<usize>(ends);
    if (min(byteAt(start), byteAt(end - 1)) <= SPACE && load<bool>(index, TRIMS_PADDING)) {
      while (start < end && isPadding(byteAt(start))) start++;
      while (start < end && isPadding(byteAt(end - 1))) end--;
    }

    let isNull: bool;
    const isQuoted = byteAt(start) == QUOTE && escaping == QUOTES;
    if (isQuoted) {
      start++;
      end--;
      isNull = kind != TO_STRING && start == end;
    } else {
      isNull = start == end ? isEmptyNull : byteAt(start) == nullInitial && isNullText(index, start, end);
    }
    store<bool>(nulls + row, isNull);
    hasNulls = <bool>(<u32>hasNulls | <u32>isNull);

    if (kind == TO_STRING) {
      if (hasEscapes && isQuoted) end = undoDoubledQuotes(start, end);
      else if (hasEscapes && escaping == BACKSLASHES && !isNull) end = undoBackslashes(start, end);
      setView(values + VIEW_BYTES * row, start, select<u32>(0, <u32>(end - start), isNull));
      continue;
    }
    const target = values + sizeof<T>() * row;
    if (isNull || start == end) store<T>(target, 0);
    else if (!readValue<T>(kind, index, start, <u32>(end - start), spelling, scale, target)) return row;
  }
  store<u32>(index, <u32>hasNulls, HAS_NULLS);
  return rows;
}

function isNullText(index: usize, start: usize, end: usize): bool {
  const length = load<u32>(index, NULL_TEXT_LENGTH);
  return end - start == length && firstDifference(start, index + NULL_TEXT, length) >= length;
}

@inline
function readValue<T extends number>(
  kind: i32,
  index: usize,
  start: usize,
  length: u32,
  spelling: i32,
  scale: u32,
  target: usize,
): bool {
  if (kind == TO_BOOL) {
    const word = wordAt(start, length);
    return (spelling == DECLARED || word == TRUE || word == FALSE) && parseBool(start, length, target);
  }
  if (kind == TO_DATE || kind == TO_DATE32) return storeDay<T>(readTime(start, length, spelling, 0, false), target);
  if (kind == TO_DATETIME || kind == TO_DATETIME64) {
    return storeTicks<T>(readTime(start, length, spelling, scale, true), target);
  }

  if (spelling > PLAIN) {
    length = spellPlainly(start, length, spelling, index + SCRATCH);
    start = index + SCRATCH;
  }
  if (spelling != DECLARED && isCode(start, length)) return false;
  if (isFloat<T>()) {
    if (!parseFloat<T>(start, length, target)) return false;
    return spelling == DECLARED || keepsItsDigits(start, length, <f64>load<T>(target));
  } else {
    return parseInteger<T>(start, length, target);
  }
}
