import type { Column } from "../column/column.js";
import { scalarReader } from "../column/scalar.js";
import { VIEW_BYTES } from "../column/string-layout.js";
import { readString } from "../column/string-view.js";
import type { Heap } from "../heap/heap.js";
import { type DataType, isNumber, isTemporal, storageOf, widthOf } from "../types/data-type.js";
import {
  type ColumnValues,
  floorDivide,
  MS_PER_DAY,
  nanosecondsPerTick,
  type TypedArray,
  type Value,
  type ValueOptions,
} from "./values.js";

/** The column as a typed array over the heap itself, if JavaScript sees it as one. */
export function borrowColumn(heap: Heap, { type, values }: Column, rows: number): TypedArray | undefined {
  const storage = storageOf(type);
  if (type.nullable || storage === "view" || !isNumber(type) || type.kind === "Bool") return undefined;
  const first = values / widthOf(type);
  // The heap's bytes are a Buffer, whose `slice` would not copy.
  return storage === "u8" ? new Uint8Array(heap.u8.buffer, first, rows) : heap[storage].subarray(first, first + rows);
}

/** A private copy of a column's values. */
export function readColumn(heap: Heap, column: Column, rows: number, options: ValueOptions = {}): ColumnValues {
  const borrowed = borrowColumn(heap, column, rows);
  if (borrowed) return borrowed.slice();
  const read = valueReader(heap, column, options);
  const values = new Array<Value>(rows);
  for (let row = 0; row < rows; row++) values[row] = heap.u8[column.nulls + row] ? null : read(row);
  return values;
}

export function narrowInt64(value: bigint, { int64 = "auto" }: ValueOptions): Value {
  if (int64 !== "auto") return int64 === "string" ? String(value) : value;
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

function valueReader(heap: Heap, column: Column, options: ValueOptions): (row: number) => Value {
  const { type } = column;
  if (type.kind === "String") return (row) => readString(heap, column.values + row * VIEW_BYTES, "utf8");
  const read = scalarReader(heap, column);
  if (type.kind === "Bool") return (row) => read(row) !== 0;
  if (isTemporal(type)) {
    const tick = nanosecondsPerTick(type);
    return (row) => timeValue(type, BigInt(read(row)!) * tick, options);
  }
  return (row) => {
    const value = read(row);
    return typeof value === "bigint" ? narrowInt64(value, options) : value;
  };
}

function timeValue(type: DataType, nanoseconds: bigint, { dates = "auto" }: ValueOptions): Value {
  const ms = floorDivide(nanoseconds, 1_000_000n);
  const finer = nanoseconds - ms * 1_000_000n;
  const date = new Date(Number(ms));
  if (Number.isNaN(date.getTime())) throw new RangeError(`${Number(ms) / MS_PER_DAY} days from 1970 is not a date`);
  if (dates === "auto" && finer === 0n) return date;

  const [day, time, millis] = date.toISOString().split(/[T.Z]/);
  if (type.kind === "Date" || type.kind === "Date32") return day!;
  const scale = type.kind === "DateTime64" ? type.scale : 0;
  const fraction = `${millis}${String(finer).padStart(6, "0")}`.slice(0, scale);
  return fraction ? `${day} ${time}.${fraction}` : `${day} ${time}`;
}
