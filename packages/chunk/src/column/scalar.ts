import type { Account } from "../heap/account.js";
import type { Heap } from "../heap/heap.js";
import { type DataType, type NumberStorage, storageOf, widthOf } from "../types/data-type.js";
import { allocateColumn, type Column, withOwners } from "./column.js";
import { StringArena } from "./string-arena.js";
import { VIEW_BYTES } from "./string-layout.js";
import { readString, writeString } from "./string-view.js";

/**
 * One value as the engine stores it. Anything 64 bits wide and whole is a `bigint`, other numbers (days, seconds and
 * Bool among them) are a `number`, and a String is a byte string: one character for each byte, so any bytes survive
 * and `<` orders them as SQL does.
 */
export type Scalar = number | bigint | string | null;

export function toByteString(text: string): string {
  return Buffer.from(text, "utf8").toString("latin1");
}

export function fromByteString(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString("utf8");
}

/** What a column of this type holds where no value was given. */
export function defaultScalar(type: DataType): Scalar {
  if (type.nullable) return null;
  const storage = storageOf(type);
  if (storage === "view") return "";
  return storage === "i64" || storage === "u64" ? 0n : 0;
}

function elementsOf(heap: Heap, storage: NumberStorage): { [index: number]: number | bigint } {
  return heap[storage];
}

/** Chooses by type once, and returns the function that reads a row. */
export function scalarReader(heap: Heap, column: Column): (row: number) => Scalar {
  const { type, values, nulls } = column;
  const storage = storageOf(type);
  if (storage === "view") {
    return (row) => (heap.u8[nulls + row] ? null : readString(heap, values + row * VIEW_BYTES, "latin1"));
  }
  const elements = elementsOf(heap, storage);
  const first = values / widthOf(type);
  return (row) => (heap.u8[nulls + row] ? null : elements[first + row]!);
}

/** Builds a temporary column from each row's value, which must be of the type's kind. Numbers wrap to fit. */
export function buildColumn(account: Account, type: DataType, rows: number, valueAt: (row: number) => Scalar): Column {
  const { heap } = account;
  const column = allocateColumn(account, type, rows);
  const storage = storageOf(type);
  const underNull = defaultScalar({ ...type, nullable: false });
  const next = (row: number): Scalar => {
    const value = valueAt(row);
    if (type.nullable) heap.u8[column.nulls + row] = value === null ? 1 : 0;
    return value ?? underNull;
  };

  if (storage === "view") {
    const arena = StringArena.temporary(account);
    for (let row = 0; row < rows; row++) {
      writeString(heap, column.values + row * VIEW_BYTES, String(next(row)), "latin1", arena);
    }
    return withOwners(column, arena.owners());
  }
  const elements: { [index: number]: Scalar } = elementsOf(heap, storage);
  const first = column.values / widthOf(type);
  for (let row = 0; row < rows; row++) elements[first + row] = next(row);
  return column;
}
