// The row loop of the text formats.
import { VIEW_BYTES } from "../../chunk/src/column/string-layout";
import { printFloat32, printFloat64 } from "../../kernels/assembly/lib/print-float";
import { printSigned, printUnsigned } from "../../kernels/assembly/lib/print-integer";
import { code, PRINT_ROOM, printBool, printByte, printLiteral } from "../../kernels/assembly/lib/print-text";
import { printDate, printDateTime, printDateTime64 } from "../../kernels/assembly/lib/print-time";
import { bytesOf, copyBytes, lengthOf, setView } from "../../kernels/assembly/lib/view";
import * as Layout from "../src/output/row-layout";
import { printQuote, printString } from "./writing-strings";

/** Room is checked once a value, and once a vector inside a string. This much may be written between checks. */
const MARGIN: u32 = 2 * PRINT_ROOM;

/**
 * Prints the whole rows from `row` on that fit in the page, makes `view` their text, and returns the next row.
 * `fields` is the address of a record for each column.
 */
export function writeRows(
  view: usize,
  page: usize,
  pageBytes: u32,
  fields: usize,
  fieldCount: u32,
  style: i32,
  row: u32,
  rows: u32,
): u32 {
  const limit = page + pageBytes - MARGIN;
  const fieldsEnd = fields + fieldCount * Layout.FIELD_BYTES;
  let written = page;
  for (; row < rows; row++) {
    const end = printRow(written, limit, fields, fieldsEnd, style, row);
    if (end > limit) break;
    written = end;
  }
  setView(view, page, <u32>(written - page));
  return row;
}

/** Returns an address past `limit` if the row does not fit. */
@inline
function printRow(at: usize, limit: usize, fields: usize, fieldsEnd: usize, style: i32, row: u32): usize {
  for (let field = fields; field < fieldsEnd; field += Layout.FIELD_BYTES) {
    const lead = field + Layout.FIELD_LEAD;
    const start = at + lengthOf(lead);
    if (start > limit) return start;
    copyBytes(at, bytesOf(lead), lengthOf(lead));
    const isNull = load<u8>(load<u32>(field, Layout.FIELD_NULLS) + row) != 0;
    at = isNull ? printNull(start, style) : printValue(start, limit, field, style, row);
  }
  return style == Layout.STYLE_JSON ? printLiteral(at, "}\n") : printByte(at, code("\n"));
}

@inline
function printNull(at: usize, style: i32): usize {
  return style == Layout.STYLE_JSON ? printLiteral(at, "null") : printLiteral(at, "\\N");
}

@inline
function valueAt<T>(field: usize, row: u32): T {
  return load<T>(load<u32>(field, Layout.FIELD_VALUES) + row * sizeof<T>());
}

@inline
function printValue(at: usize, limit: usize, field: usize, style: i32, row: u32): usize {
  switch (load<u32>(field, Layout.FIELD_PRINTER)) {
    case Layout.PRINT_UINT8:
      return printUnsigned(at, valueAt<u8>(field, row));
    case Layout.PRINT_UINT16:
      return printUnsigned(at, valueAt<u16>(field, row));
    case Layout.PRINT_UINT32:
      return printUnsigned(at, valueAt<u32>(field, row));
    case Layout.PRINT_UINT64:
      return printUnsigned(at, valueAt<u64>(field, row));
    case Layout.PRINT_INT8:
      return printSigned(at, valueAt<i8>(field, row));
    case Layout.PRINT_INT16:
      return printSigned(at, valueAt<i16>(field, row));
    case Layout.PRINT_INT32:
      return printSigned(at, valueAt<i32>(field, row));
    case Layout.PRINT_INT64:
      return printSigned(at, valueAt<i64>(field, row));
    case Layout.PRINT_FLOAT32: {
      const value = valueAt<f32>(field, row);
      return style == Layout.STYLE_JSON && !isFinite(value) ? printNull(at, style) : printFloat32(at, value);
    }
    case Layout.PRINT_FLOAT64: {
      const value = valueAt<f64>(field, row);
      return style == Layout.STYLE_JSON && !isFinite(value) ? printNull(at, style) : printFloat64(at, value);
    }
    case Layout.PRINT_BOOL:
      return printBool(at, valueAt<u8>(field, row));
    case Layout.PRINT_STRING:
      return printString(at, limit, load<u32>(field, Layout.FIELD_VALUES) + row * VIEW_BYTES, style);
    case Layout.PRINT_DATE:
      return printQuote(printDate(printQuote(at, style), valueAt<u16>(field, row)), style);
    case Layout.PRINT_DATE32:
      return printQuote(printDate(printQuote(at, style), valueAt<i32>(field, row)), style);
    case Layout.PRINT_DATETIME:
      return printQuote(printDateTime(printQuote(at, style), valueAt<u32>(field, row)), style);
    case Layout.PRINT_DATETIME64: {
      const scale = load<u32>(field, Layout.FIELD_SCALE);
      return printQuote(printDateTime64(printQuote(at, style), valueAt<i64>(field, row), scale), style);
    }
    default:
      return printNull(at, style);
  }
}
