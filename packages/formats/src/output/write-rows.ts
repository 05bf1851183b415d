import { MillraceError } from "@millrace/chunk";
import {
  type Account,
  type Column,
  dataType,
  NO_NULLS,
  notImplemented,
  type RowSet,
  StringArena,
  type TypeKind,
  VIEW_BYTES,
  writeString,
} from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { writingModule } from "../generated/writing.js";
import * as Layout from "./row-layout.js";

/** Pages of one size are reused as they are freed, and no text is ever moved to make room. */
const PAGE_BYTES = 128 << 10;
const MAX_PAGE_BYTES = 1 << 30;

const PRINTERS: Readonly<Partial<Record<TypeKind, number>>> = {
  UInt8: Layout.PRINT_UINT8,
  UInt16: Layout.PRINT_UINT16,
  UInt32: Layout.PRINT_UINT32,
  UInt64: Layout.PRINT_UINT64,
  Int8: Layout.PRINT_INT8,
  Int16: Layout.PRINT_INT16,
  Int32: Layout.PRINT_INT32,
  Int64: Layout.PRINT_INT64,
  Float32: Layout.PRINT_FLOAT32,
  Float64: Layout.PRINT_FLOAT64,
  Bool: Layout.PRINT_BOOL,
  String: Layout.PRINT_STRING,
  Date: Layout.PRINT_DATE,
  Date32: Layout.PRINT_DATE32,
  DateTime: Layout.PRINT_DATETIME,
  DateTime64: Layout.PRINT_DATETIME64,
  Nothing: Layout.PRINT_NULL,
};

export interface LineShape {
  readonly style: number;
  /** What stands before each column's value. */
  readonly leads: readonly string[];
}

/** Writes a line for each row. The result is one temporary String column, whose rows are pages of whole lines. */
export function writeRows(account: Account, source: RowSet, shape: LineShape, isCancelled: () => boolean): RowSet {
  const kernels = kernelsOf(writingModule, account.heap);
  const { rows, columns } = source;
  const fields = describeFields(account, columns, shape.leads);
  // At worst every row has a page of its own. Only the views that are used get touched.
  const views = account.temporary(rows * VIEW_BYTES);
  const pages: number[] = [];

  for (let row = 0, pageBytes = PAGE_BYTES; row < rows && !isCancelled(); ) {
    const page = account.allocate(pageBytes);
    const view = views + pages.length * VIEW_BYTES;
    const next = kernels.writeRows(view, page, pageBytes, fields, columns.length, shape.style, row, rows);
    if (next > row) {
      pages.push(account.releaseLater(page));
      pageBytes = PAGE_BYTES;
      row = next;
    } else {
      account.release(page);
      pageBytes *= 2;
      if (pageBytes > MAX_PAGE_BYTES) throw new MillraceError("TOO_LARGE_STRING_SIZE", "A row's text exceeds 1 GiB");
    }
  }
  const text = { type: dataType("String"), values: views, nulls: NO_NULLS, owners: [views, ...pages] };
  return { rows: pages.length, columns: [text] };
}

function describeFields(account: Account, columns: readonly Column[], leads: readonly string[]): number {
  const { heap } = account;
  const fields = account.temporary(columns.length * Layout.FIELD_BYTES);
  const arena = StringArena.temporary(account);
  for (const [position, { type, values, nulls }] of columns.entries()) {
    const field = fields + position * Layout.FIELD_BYTES;
    const printer = PRINTERS[type.kind];
    if (printer === undefined) throw notImplemented(`Writing a value of type ${type.kind}`);
    heap.u32[(field + Layout.FIELD_PRINTER) >>> 2] = printer;
    heap.u32[(field + Layout.FIELD_VALUES) >>> 2] = values;
    heap.u32[(field + Layout.FIELD_NULLS) >>> 2] = nulls;
    heap.u32[(field + Layout.FIELD_SCALE) >>> 2] = type.kind === "DateTime64" ? type.scale : 0;
    writeString(heap, field + Layout.FIELD_LEAD, leads[position]!, "utf8", arena);
  }
  return fields;
}
