import { LIST_BYTES } from "../column/list-layout.js";
import { VIEW_BYTES } from "../column/string-layout.js";

/** How values lie in memory. Each number's name is also that of the heap's view of it. */
export type NumberStorage = "u8" | "u16" | "u32" | "u64" | "i8" | "i16" | "i32" | "i64" | "f32" | "f64";
/** `i128` is two words of 64 bits, the low one first. A `tuple` has no values of its own, only children. */
export type Storage = NumberStorage | "i128" | "view" | "list" | "tuple";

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
  /** Every value has exactly the type's length. */
  FixedString: "view",
  /** Arranged to sort as ClickHouse's do: see `spellings.ts`. */
  UUID: "i128",
  IPv4: "u32",
  Enum8: "i8",
  Enum16: "i16",
  /** Days since 1970-01-01. */
  Date: "u16",
  Date32: "i32",
  /** Seconds since 1970-01-01 UTC. */
  DateTime: "u32",
  /** Ticks of 10^-scale seconds since then. */
  DateTime64: "i64",
  /** The type of a bare NULL. */
  Nothing: "u8",
  /** A whole number of 10^-scale. Those of low precision are stored in less. */
  Decimal: "i128",
  Array: "list",
  /** A list of (key, value) tuples. */
  Map: "list",
  Tuple: "tuple",
} as const satisfies Record<string, Storage>;

const WIDTH: Readonly<Record<Storage, number>> = {
  ...{ u8: 1, u16: 2, u32: 4, u64: 8, i8: 1, i16: 2, i32: 4, i64: 8, f32: 4, f64: 8 },
  ...{ i128: 16, view: VIEW_BYTES, list: LIST_BYTES, tuple: 0 },
};

export type TypeKind = keyof typeof STORAGE;
export type PlainKind = Exclude<
  TypeKind,
  "FixedString" | "Enum8" | "Enum16" | "DateTime" | "DateTime64" | "Decimal" | "Array" | "Map" | "Tuple"
>;

export type EnumEntry = readonly [name: string, value: number];

export const MAX_DECIMAL_PRECISION = 38;

/** A column's type, as plain data. More kinds will be added, so a `switch` over `kind` needs a default. Arrays, Maps and Tuples are never nullable themselves. */
export type DataType = {
  readonly nullable: boolean;
  /** Changes the type's name, and nothing in how its values are stored. */
  readonly lowCardinality?: true;
  /** Makes an Int64 an interval in this unit, such as `Day`. */
  readonly interval?: string;
} & (
  | { readonly kind: PlainKind }
  | { readonly kind: "FixedString"; readonly length: number }
  // The entries are in the order of their values.
  | { readonly kind: "Enum8" | "Enum16"; readonly entries: readonly EnumEntry[] }
  | { readonly kind: "DateTime"; readonly timeZone?: string }
  | { readonly kind: "DateTime64"; readonly scale: number; readonly timeZone?: string }
  | { readonly kind: "Decimal"; readonly precision: number; readonly scale: number }
  | { readonly kind: "Array"; readonly element: DataType }
  | { readonly kind: "Map"; readonly key: DataType; readonly value: DataType }
  | { readonly kind: "Tuple"; readonly elements: readonly DataType[]; readonly names?: readonly string[] }
);

export function isTypeKind(name: string): name is TypeKind {
  return Object.hasOwn(STORAGE, name);
}

export function dataType(kind: PlainKind | "DateTime", nullable = false): DataType {
  return { kind, nullable };
}

/** A nested type is returned as it is. */
export function withNullable(type: DataType, nullable: boolean): DataType {
  return type.nullable === nullable || isNested(type) ? type : { ...type, nullable };
}

/** A type that cannot be inside LowCardinality is returned as it is. */
export function withLowCardinality(type: DataType, isWanted: boolean): DataType {
  const { lowCardinality = false, ...plain } = type;
  if (lowCardinality === isWanted) return type;
  if (!isWanted) return plain;
  const isBarred = isNested(type) || isEnum(type) || ["Decimal", "DateTime64", "Nothing"].includes(type.kind);
  return isBarred ? type : { ...type, lowCardinality: true };
}

/** The type with no LowCardinality at any depth. It is the same object if it had none. */
export function withoutLowCardinality(type: DataType): DataType {
  if (!hasLowCardinality(type)) return type;
  if (type.kind === "Array") return { ...type, element: withoutLowCardinality(type.element) };
  if (type.kind === "Tuple") return { ...type, elements: type.elements.map(withoutLowCardinality) };
  if (type.kind !== "Map") return withLowCardinality(type, false);
  return { ...type, key: withoutLowCardinality(type.key), value: withoutLowCardinality(type.value) };
}

function hasLowCardinality(type: DataType): boolean {
  return type.lowCardinality ?? childTypes(type).some(hasLowCardinality);
}

export function storageOf(type: DataType): Storage {
  if (type.kind === "Decimal" && type.precision <= 18) return type.precision <= 9 ? "i32" : "i64";
  return STORAGE[type.kind];
}

/** The bytes that one row takes, without the null mask and the bodies of long strings. */
export function widthOf(type: DataType): number {
  return WIDTH[storageOf(type)];
}

export function isNumberStorage(storage: Storage): storage is NumberStorage {
  return WIDTH[storage] <= 8 && storage !== "list" && storage !== "tuple";
}

/** Whether its values are string views, which may point into other blocks: a String or a FixedString. */
export function isView(type: DataType): boolean {
  return STORAGE[type.kind] === "view";
}

export function isEnum(type: DataType): type is Extract<DataType, { entries: unknown }> {
  return type.kind === "Enum8" || type.kind === "Enum16";
}

export function isNested(type: DataType): boolean {
  return type.kind === "Array" || type.kind === "Map" || type.kind === "Tuple";
}

/** The types of a column's children. */
export function childTypes(type: DataType): readonly DataType[] {
  if (type.kind === "Array") return [type.element];
  if (type.kind === "Map") return [{ kind: "Tuple", nullable: false, elements: [type.key, type.value] }];
  return type.kind === "Tuple" ? type.elements : [];
}

export function isFloat(type: DataType): boolean {
  return type.kind === "Float32" || type.kind === "Float64";
}

/** Bool counts, as it does in ClickHouse, where it is a UInt8 that prints differently. */
export function isInteger(type: DataType): boolean {
  return type.kind.startsWith("Int") || type.kind.startsWith("UInt") || type.kind === "Bool";
}

/** An integer or a float. A Decimal is neither. */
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
  if (type.kind === "Decimal") return [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n];
  const bits = BigInt(8 * widthOf(type));
  return isSigned(type) ? [-(1n << (bits - 1n)), (1n << (bits - 1n)) - 1n] : [0n, (1n << bits) - 1n];
}
