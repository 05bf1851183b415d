import type { DataType } from "@millrace/chunk";
import { childTypes, type Datum, isNumber, sameType, withLowCardinality, withNullable } from "@millrace/chunk/internal";
import { datumOf } from "../../expression/datum.js";
import type { Expr } from "../../expression/expr.js";
import { exactScalar } from "../../types/numbers.js";

/**
 * A constant's value as another type, if that has the same value and needs no code to make. So a long literal is
 * never compiled.
 */
export function exactDatum(expr: Expr, to: DataType): Datum | undefined {
  const datum = datumOf(expr);
  return datum === undefined ? undefined : converted(datum, expr.type, to);
}

function converted(datum: Datum, from: DataType, to: DataType): Datum | undefined {
  if (datum === null) return to.nullable ? null : undefined;
  if (typeof datum !== "object") {
    if (sameType(plain(from), plain(to))) return datum;
    return typeof datum !== "string" && isNumber(from) && isNumber(to) ? exactScalar(datum, to) : undefined;
  }
  const [own, wanted] = [childTypes(from), childTypes(to)];
  // Names may put a Tuple's elements in another order.
  const isRenamed = "names" in from && "names" in to && String(from.names) !== String(to.names);
  if (from.kind !== to.kind || own.length !== wanted.length || isRenamed) return undefined;
  const parts = datum.map((part, i) => converted(part, own[i] ?? own[0]!, wanted[i] ?? wanted[0]!));
  return parts.every((part) => part !== undefined) ? parts : undefined;
}

function plain(type: DataType): DataType {
  return withLowCardinality(withNullable(type, false), false);
}
