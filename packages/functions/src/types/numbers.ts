import type { DataType } from "@millrace/chunk";
import { dataType, integerRange, isFloat, isInteger, isSigned, type Scalar, widthOf } from "@millrace/chunk/internal";

const UNSIGNED = ["UInt8", "UInt16", "UInt32", "UInt64"] as const;
const SIGNED = ["Int8", "Int16", "Int32", "Int64"] as const;

export function isUnsigned(type: DataType): boolean {
  return isInteger(type) && !isSigned(type);
}

/** The integer type of this many bytes, or the widest if there is none so wide. */
export function integerType(hasSign: boolean, bytes: number): DataType {
  return dataType((hasSign ? SIGNED : UNSIGNED)[Math.log2(Math.min(bytes, 8))]!);
}

/** The scalar of a type stored as a number that equals `value`, if the type has one. */
export function exactScalar(value: number | bigint, type: DataType): Exclude<Scalar, string | null> | undefined {
  if (isFloat(type)) {
    const float = type.kind === "Float32" ? Math.fround(Number(value)) : Number(value);
    return float < value || float > value ? undefined : float;
  }
  if (typeof value === "number" && !Number.isInteger(value)) return undefined;
  const whole = BigInt(value);
  const [min, max] = integerRange(type);
  if (whole < min || whole > (type.kind === "Bool" ? 1n : max)) return undefined;
  return widthOf(type) === 8 ? whole : Number(whole);
}
