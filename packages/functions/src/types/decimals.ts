import type { DataType } from "@millrace/chunk";
import { decimalType, integerRange, isInteger, MAX_DECIMAL_PRECISION, widthOf } from "@millrace/chunk/internal";

/** The most digits that each width holds, by its bits. */
export const DECIMAL_PRECISIONS = { 32: 9, 64: 18, 128: MAX_DECIMAL_PRECISION } as const;

export function isDecimal(type: DataType): boolean {
  return type.kind === "Decimal";
}

export function isWide(type: DataType): boolean {
  return isDecimal(type) && widthOf(type) === 16;
}

/** A Decimal or an integer. */
export function isExact(type: DataType): boolean {
  return isDecimal(type) || isInteger(type);
}

export function decimalScaleOf(type: DataType): number {
  return type.kind === "Decimal" ? type.scale : 0;
}

/** The greatest precision of the narrowest width that holds all these Decimals, and this many digits. */
export function fullPrecision(types: readonly DataType[], digits = 0): number {
  const needed = Math.max(digits, ...types.map((type) => (type.kind === "Decimal" ? type.precision : 0)));
  return Object.values(DECIMAL_PRECISIONS).find((precision) => precision >= needed) ?? MAX_DECIMAL_PRECISION;
}

/** The common type of Decimals and integers, if they have one. */
export function decimalSupertype(types: readonly DataType[]): DataType | undefined {
  if (!types.every(isExact)) return undefined;
  const scale = Math.max(...types.map(decimalScaleOf));
  const digits = scale + Math.max(0, ...types.filter(isInteger).map((type) => String(integerRange(type)[1]).length));
  if (digits > MAX_DECIMAL_PRECISION) return undefined;
  return haveOneLayout(types) ? types[0] : decimalType(fullPrecision(types, digits), scale);
}

/** Whether all are Decimals of one width and scale. */
export function haveOneLayout(types: readonly DataType[]): boolean {
  const first = types[0]!;
  return types.every(
    (type) => isDecimal(type) && widthOf(type) === widthOf(first) && decimalScaleOf(type) === decimalScaleOf(first),
  );
}
