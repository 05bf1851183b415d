import { VIEW_BYTES } from "../column/string-layout.js";

/** How values lie in memory. Each number's name is also that of the heap's view of it. */
export type NumberStorage = "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64" | "f32" | "f64";
export type Storage = NumberStorage | "view";

const STORAGE = {
  UInt8: "u8",
  UInt16: "u16",
  UInt32: "u32",
  UInt64: "u64",
  Int8: "i8",
  Int16: "i16",
  Int32: "i32",
  Int64: "i64",
  Float32: "f32",
  Float64: "f64",
  Bool: "u8",
  String: "view",
  /** Days since 1970-01-01. */
  Date: "u16",
  Date32: "i32",
  /** Seconds since 1970-01-01 UTC. */
  DateTime: "u32",
  /** Ticks of 10^-scale seconds since then. */
  DateTime64: "i64",
  /** The type of a bare NULL. */
  Nothing: "u8",
} as const satisfies Record<string, Storage>;

const WIDTH: Readonly<Record<Storage, number>> = {
  ...{ u8: 1, u16: 2, u32: 4, u64: 8, i8: 1, i16: 2, i32: 4, i64: 8, f32: 4, f64: 8 },
  view: VIEW_BYTES,
};

export type TypeKind = keyof typeof STORAGE;
export type PlainKind = Exclude<TypeKind, "DateTime" | "DateTime64">;

/** A column's type, as plain data. More kinds will be added, so a `switch` over `kind` needs a default. */
export type DataType = { readonly nullable: boolean } & (
  | { readonly kind: PlainKind }
  | { readonly kind: "DateTime"; readonly timeZone?: string }
  | { readonly kind: "DateTime64"; readonly scale: number; readonly timeZone?: string }
);

export function isTypeKind(name: string): name is TypeKind {
  return Object.hasOwn(STORAGE, name);
}

export function dataType(kind: PlainKind | "DateTime", nullable = false): DataType {
  return { kind, nullable };
}

export function withNullable(type: DataType, nullable: boolean): DataType {
  return type.nullable === nullable ? type : { ...type, nullable };
}

export function storageOf(type: DataType): Storage {
  return STORAGE[type.kind];
}

/** The bytes that one row takes, without the null mask and the bodies of long strings. */
export function widthOf(type: DataType): number {
  return WIDTH[STORAGE[type.kind]];
}

export function isFloat(type: DataType): boolean {
  return type.kind === "Float32" || type.kind === "Float64";
}

/** Bool counts, as it does in ClickHouse, where it is a UInt8 that prints differently. */
export function isInteger(type: DataType): boolean {
  return type.kind.includes("Int") || type.kind === "Bool";
}

export function isNumber(type: DataType): boolean {
  return isInteger(type) || isFloat(type);
}

export function isTemporal(type: DataType): boolean {
  return type.kind.startsWith("Date");
}

/** Whether the stored values can be negative. */
export function isSigned(type: DataType): boolean {
  const storage = storageOf(type);
  return storage.startsWith("i") || storage.startsWith("f");
}

/** The least and greatest values that a type stored as an integer can hold. */
export function integerRange(type: DataType): readonly [min: bigint, max: bigint] {
  const bits = BigInt(8 * widthOf(type));
  return isSigned(type) ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n] : [0n, (1n << bits) - 1n];
}
