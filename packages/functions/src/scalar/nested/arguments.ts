// What the functions on nested values share when they are bound.
import type { DataType } from "@millrace/chunk";
import { dataType } from "@millrace/chunk/internal";
import { constant, type Expr } from "../../expression/expr.js";
import { illegalTypes } from "../../signature.js";

export const INDEX = dataType("UInt32");
export const ONE = constant(1, dataType("UInt8"));
export const MANY = Number.POSITIVE_INFINITY;
export const ANY_TYPES = { alsoTakes: (): boolean => true } as const;

export function arrayOf(element: DataType): DataType {
  return { kind: "Array", nullable: false, element };
}

export function tupleType(elements: readonly DataType[]): DataType {
  return { kind: "Tuple", nullable: false, elements };
}

export function isArray(type: DataType): boolean {
  return type.kind === "Array";
}

/** The type of the elements of `[]`, which has no values. */
export function isEmptyType({ kind, nullable }: DataType): boolean {
  return kind === "Nothing" && !nullable;
}

/** The type of the elements of an argument that must be an Array. */
export function elementOf(name: string, args: readonly Expr[], { type }: Expr = args[0]!): DataType {
  if (type.kind === "Array") return type.element;
  throw illegalTypes(name, args);
}
