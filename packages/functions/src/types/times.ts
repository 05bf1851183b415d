import type { DataType } from "@millrace/chunk";
import { defaultScalar, type Scalar } from "@millrace/chunk/internal";

export const DAY_SECONDS = 86_400n;
export const MAX_TICKS = 2n ** 63n - 1n;
/** 1900-01-01 and 2299-12-31. */
export const DATE32_DAYS = [-25_567n, 120_529n] as const;

export function isDate(type: DataType): boolean {
  return type.kind === "Date" || type.kind === "Date32";
}

/** The digits that a time keeps after the second. */
export function scaleOf(type: DataType): number {
  return type.kind === "DateTime64" ? type.scale : 0;
}

/** How many ticks of 10^-scale seconds one unit of a date or time lasts. `scale` must be at least the type's own. */
export function ticksPerUnit(type: DataType, scale: number): bigint {
  return (isDate(type) ? DAY_SECONDS : 1n) * 10n ** BigInt(scale - scaleOf(type));
}

export function timeZoneOf(type: DataType): { readonly timeZone?: string } {
  return "timeZone" in type && type.timeZone !== undefined ? { timeZone: type.timeZone } : {};
}

/** What a conversion gives in place of a value that it cannot convert. A Date32's is its first day. */
export function fallbackScalar(type: DataType): Scalar {
  return type.kind === "Date32" && !type.nullable ? Number(DATE32_DAYS[0]) : defaultScalar(type);
}
