// Functions that look a value up in constant Arrays.
import { MillraceError } from "@millrace/chunk";
import { type Datum, dataType, isNumber } from "@millrace/chunk/internal";
import { call } from "../expression/call.js";
import { datumExpr, datumOf, partsOf } from "../expression/datum.js";
import { constant, type Expr } from "../expression/expr.js";
import { illegalTypes } from "../signature.js";
import { isDecimal } from "../types/decimals.js";
import type { ScalarFunction } from "./definition.js";
import { ANY_TYPES, elementOf } from "./nested/arguments.js";

function constantElements(name: string, args: readonly Expr[], position: number): readonly Datum[] {
  elementOf(name, args, args[position]);
  const datum = datumOf(args[position]!);
  if (datum !== undefined) return partsOf(datum);
  throw new MillraceError("ILLEGAL_COLUMN", `Argument ${position + 1} of function ${name} must be a constant`);
}

function bindTransform(args: readonly Expr[]): Expr {
  const [value, from, to, otherwise = value] = args;
  if (constantElements("transform", args, 1).length !== constantElements("transform", args, 2).length) {
    throw new MillraceError("BAD_ARGUMENTS", "The two arrays of function transform must have the same length");
  }
  if (!args[3] && (value!.type.kind === "String") !== (elementOf("transform", args, to).kind === "String")) {
    throw illegalTypes("transform", args);
  }
  const position = call("ifNull", [call("indexOf", [from!, value!]), constant(0n, dataType("UInt64"))]);
  return call("if", [position, call("arrayElement", [to!, position]), otherwise!]);
}

function bindRoundDown(args: readonly Expr[]): Expr {
  const value = args[0]!;
  const type = elementOf("roundDown", args, args[1]);
  const bounds = constantElements("roundDown", args, 1)
    .toSorted((a, b) => (a! < b! ? -1 : 1))
    .map((bound) => datumExpr(bound, type));
  if (bounds.length === 0) throw new MillraceError("ILLEGAL_COLUMN", "Function roundDown needs at least one bound");
  if (type.nullable || ![value.type, type].every((it) => isNumber(it) || isDecimal(it)))
    throw illegalTypes("roundDown", args);
  /** A binary search. The least bound also serves for what lies below it. */
  const search = (among: readonly Expr[]): Expr => {
    const middle = among.length >> 1;
    if (middle === 0) return among[0]!;
    return call("if", [
      call("less", [value, among[middle]!]),
      search(among.slice(0, middle)),
      search(among.slice(middle)),
    ]);
  };
  // The branch that gives the value itself brings in its type, and its NULLs.
  return call("if", [call("isNull", [value]), value, search(bounds)]);
}

export function lookupFunctions(): ScalarFunction[] {
  return [
    { ...ANY_TYPES, name: "transform", arity: [3, 4], handlesNulls: true, bind: bindTransform },
    { ...ANY_TYPES, name: "roundDown", arity: 2, bind: bindRoundDown },
  ];
}
