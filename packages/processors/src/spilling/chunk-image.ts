// Rows as one block of bytes with no addresses in it. It starts with a record for each column, parents before children.
import type { DataType, Header } from "@millrace/chunk";
import {
  type Account,
  type Column,
  childTypes,
  isNested,
  isView,
  NO_NULLS,
  type RowSet,
  VIEW_BYTES,
  widthOf,
} from "@millrace/chunk/internal";
import { columnsModule, concatColumn, kernelsOf, spillingModule } from "@millrace/kernels/internal";

const ROW_COUNT = 0;
const RECORDS = 1;
const ROWS = 0;
const VALUES = 1;
/** 0 if it has no mask. */
const NULLS = 2;
const RECORD_WORDS = 3;

const aligned = (bytes: number): number => Math.ceil(bytes / 16) * 16;

/** Returns a temporary block. */
export function imageOf(account: Account, source: RowSet): { readonly address: number; readonly size: number } {
  const { u32 } = account.heap;
  const { copy, countElements } = kernelsOf(columnsModule, account.heap);
  const { measureStrings, freezeStrings } = kernelsOf(spillingModule, account.heap);
  const parts: { column: Column; rows: number }[] = [];
  const add = (column: Column, rows: number): void => {
    parts.push({ column, rows });
    const childRows = column.children && column.type.kind !== "Tuple" ? countElements(column.values, rows) : rows;
    for (const child of column.children ?? []) add(child, childRows);
  };
  // A list may use any part of its child, so it is packed first.
  for (const column of source.columns)
    add(column.children ? concatColumn(account, [{ column, rows: source.rows }]) : column, source.rows);

  let size = aligned(4 * (RECORDS + RECORD_WORDS * parts.length));
  const take = (bytes: number): number => {
    size += aligned(bytes);
    return size - aligned(bytes);
  };
  const places = parts.map(({ column, rows }) => ({
    values: take(rows * widthOf(column.type)),
    nulls: column.nulls === NO_NULLS ? 0 : take(rows),
  }));
  let used = size;
  for (const { column, rows } of parts)
    if (isView(column.type)) size += measureStrings(column.values, VIEW_BYTES, rows);

  const address = account.temporary(size);
  u32[(address >>> 2) + ROW_COUNT] = source.rows;
  for (const [i, { column, rows }] of parts.entries()) {
    const { values, nulls } = places[i]!;
    const record = (address >>> 2) + RECORDS + i * RECORD_WORDS;
    [u32[record + ROWS], u32[record + VALUES], u32[record + NULLS]] = [rows, values, nulls];
    copy(address + values, column.values, rows * widthOf(column.type));
    if (nulls !== 0) copy(address + nulls, column.nulls, rows);
    if (isView(column.type)) used = freezeStrings(address + values, VIEW_BYTES, rows, address, used);
  }
  return { address, size };
}

/** The rows of the image in a block, which they then keep alive. It changes the block, so call it once. */
export function rowsOfImage({ heap }: Account, address: number, header: Header): RowSet {
  const { thawStrings } = kernelsOf(spillingModule, heap);
  let record = (address >>> 2) + RECORDS;
  const next = (type: DataType): Column => {
    const [rows, values, nulls] = [ROWS, VALUES, NULLS].map((word) => heap.u32[record + word]!);
    record += RECORD_WORDS;
    if (isView(type)) thawStrings(address + values!, VIEW_BYTES, rows!, address);
    const children = isNested(type) ? childTypes(type).map(next) : undefined;
    return { type, values: address + values!, nulls: nulls ? address + nulls : NO_NULLS, owners: [address], children };
  };
  return { rows: heap.u32[(address >>> 2) + ROW_COUNT]!, columns: header.map(({ type }) => next(type)) };
}
