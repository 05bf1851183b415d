// What functions of other families do with nested values.

import { MillraceError } from "@millrace/chunk";
import { type Column, childTypes, isNested, notImplemented, withNullable } from "@millrace/chunk/internal";
import { concatColumn, gatherColumn, kernelsOf, listsModule } from "@millrace/kernels";
import { call, cast } from "../../expression/call.js";
import { datumExpr, datumOf, partsOf } from "../../expression/datum.js";
import { constant, type Expr } from "../../expression/expr.js";
import { checkTypes, illegalTypes } from "../../signature.js";
import { commonTypeOf } from "../../types/common-type.js";
import type { ColumnsOverload, Overload } from "../definition.js";
import type { Extension } from "../extension.js";
import { isCondition } from "../logical.js";
import { packed, unpacked } from "../packing/functions.js";
import { FLAG, STRING } from "../text/views.js";
import { bindLength } from "./access.js";
import { allIndexes } from "./lists.js";
import { bindReverse } from "./reshaping.js";
import { elementsOf } from "./tuples.js";
import { bindVectorOperator } from "./vectors.js";

type Binder = (args: readonly Expr[]) => Overload | Expr;

function connect(name: "and" | "or", operands: readonly Expr[]): Expr {
  return operands.length > 1 ? call(name, operands) : (operands[0] ?? constant(Number(name === "and"), FLAG));
}

/** Tuples are compared by their elements' own comparisons, so a NULL among them may leave the answer unknown. */
function compareTuples(name: string, args: readonly Expr[]): Expr {
  const [left, right] = args.map(elementsOf);
  if (left!.length !== right!.length) throw illegalTypes(name, args);
  if (left!.length === 0) throw notImplemented("Comparing empty tuples");
  const compare = (relation: string): Expr[] => left!.map((element, i) => call(relation, [element, right![i]!]));
  const own = compare(name);
  if (own.some(({ type }) => type.kind === "Nothing")) return constant(null, withNullable(FLAG, true));
  if (name === "equals" || name === "isNotDistinctFrom") return connect("and", own);
  if (name === "notEquals" || name === "isDistinctFrom") return connect("or", own);
  const [strict, ties] = [compare(name.replace("OrEquals", "")), compare("equals")];
  return ties
    .slice(0, -1)
    .reduceRight((rest, tie, i) => call("or", [strict[i]!, call("and", [tie, rest])]), own.at(-1)!);
}

/** Lists are compared as they sort, so NULL equals NULL and NaN equals NaN in them. */
function bindComparison(name: string, written: readonly Expr[]): Expr {
  const bareNull = written.findIndex(({ type }) => type.kind === "Nothing");
  if (bareNull >= 0) return constant(Number(name === "isDistinctFrom"), FLAG);
  const args = written.map((arg, i) =>
    arg.kind === "constant" && arg.type.kind === "String" ? cast(arg, written[1 - i]!.type) : arg,
  );
  if (args[0]!.type.kind !== args[1]!.type.kind) throw illegalTypes(name, written);
  if (args[0]!.type.kind === "Tuple") return compareTuples(name, args);
  try {
    return call(name, packedAlike(args, "nullsLast"));
  } catch (error) {
    throw error instanceof MillraceError && error.code === "NO_COMMON_TYPE" ? illegalTypes(name, written) : error;
  }
}

function packedAlike(args: readonly Expr[], packing?: "nullsLast"): Expr[] {
  const type = commonTypeOf(args);
  return args.map((arg) => packed(cast(arg, type), packing));
}

/** Whether a value is one item of an IN. A Tuple with a NULL in it is none. */
function isItem(subject: Expr, item: Expr): Expr {
  if (subject.type.kind !== "Tuple")
    return call("ifNull", [call(isNested(subject.type) ? "equals" : "in", [subject, item]), constant(0, FLAG)]);
  const [parts, wanted] = [elementsOf(subject), item.type.kind === "Tuple" ? elementsOf(item) : []];
  if (parts.length !== wanted.length)
    throw new MillraceError("INCORRECT_ELEMENT_OF_SET", `Expected a tuple of ${parts.length} values`);
  return connect(
    "and",
    parts.map((part, i) => isItem(part, wanted[i]!)),
  );
}

function depthOf({ type }: Pick<Expr, "type">): number {
  return isNested(type)
    ? 1 +
        Math.max(
          0,
          ...childTypes(type)
            .slice(0, 1)
            .map((child) => depthOf({ type: child })),
        )
    : 0;
}

/** One item that is nested deeper than the subject is the list of the items. */
function bindIn(name: string, [subject, ...items]: readonly Expr[]): Expr {
  const [only] = items;
  if (only && items.length === 1 && only.type.kind !== "Map" && depthOf(only) > depthOf(subject!)) {
    if (only.type.kind !== "Array") return call(name, [subject!, ...elementsOf(only)]);
    const [datum, { element }] = [datumOf(only), only.type];
    if (datum) return call(name, [subject!].concat(partsOf(datum).map((item) => datumExpr(item, element))));
    const isFound = call("has", [only, subject!]);
    return name === "in" ? isFound : call("not", [isFound]);
  }
  if (!isNested(subject!.type)) throw illegalTypes(name, [subject!, ...items]);
  const isFound = connect(
    "or",
    items.filter(({ type }) => type.kind !== "Nothing").map((item) => isItem(subject!, item)),
  );
  return name === "in" ? isFound : call("not", [isFound]);
}

/** Copies from each branch only the rows that take it. */
function bindBranches(name: string, args: readonly Expr[]): ColumnsOverload {
  if (args.length % 2 === 0)
    throw new MillraceError("NUMBER_OF_ARGUMENTS_DOESNT_MATCH", `Function ${name} takes an odd number of arguments`);
  const isValue = (_: unknown, position: number): boolean => position % 2 === 1 || position === args.length - 1;
  checkTypes(
    name,
    args.filter((arg, i) => !isValue(arg, i)),
    isCondition,
  );
  const type = commonTypeOf(args.filter(isValue));
  const operands = args.map((arg, i) =>
    isValue(arg, i) ? cast(arg, type) : call("not", [call("isZeroOrNull", [arg])]),
  );
  return {
    type,
    // Each value follows a condition here, the last one too.
    args: [...operands.slice(0, -1), constant(1, FLAG), operands.at(-1)!],
    canFail: false,
    columns: ({ account, rows }, columns) => {
      const { takeFlagged } = kernelsOf(listsModule, account.heap);
      const [open, taken, places] = [
        allIndexes(account, rows),
        account.temporary(4 * rows),
        account.temporary(4 * rows),
      ];
      const parts: { column: Column; rows: number }[] = [];
      for (let i = 0, placed = 0; i < columns.length; i += 2) {
        const count = takeFlagged(taken, open, rows - placed, columns[i]!.values, places, placed);
        parts.push({ column: gatherColumn(account, columns[i + 1]!, taken, count), rows: count });
        placed += count;
      }
      return gatherColumn(account, concatColumn(account, parts), places, rows);
    },
  };
}

const CONCATENATIONS: Readonly<Record<string, string>> = {
  Array: "arrayConcat",
  Map: "mapConcat",
  Tuple: "tupleConcat",
};

function bindConcat(args: readonly Expr[]): Expr {
  const { kind } = args[0]!.type;
  if (args.every(({ type }) => type.kind === kind)) return call(CONCATENATIONS[kind]!, args);
  return call(
    "concat",
    args.map((arg) => (isNested(arg.type) ? cast(arg, STRING) : arg)),
  );
}

function each(
  names: readonly string[],
  bind: (name: string, args: readonly Expr[]) => Overload | Expr,
): Record<string, Binder> {
  return Object.fromEntries(names.map((name) => [name, (args: readonly Expr[]) => bind(name, args)]));
}

export function nestedExtension(): Extension {
  return {
    takes: isNested,
    unchanged: [
      ...["CAST", "accurateCast", "toString", "toTypeName", "materialize", "ignore"],
      ...["isNull", "isNotNull", "assumeNotNull", "coalesce", "ifNull", "caseWithExpression"],
    ],
    binders: {
      length: (args) => bindLength("length", args),
      empty: (args) => bindLength("empty", args, "eq"),
      notEmpty: (args) => bindLength("notEmpty", args, "ne"),
      concat: bindConcat,
      reverse: (args) => {
        if (args[0]!.type.kind === "Map") throw illegalTypes("reverse", args);
        return args[0]!.type.kind === "Tuple" ? call("tuple", elementsOf(args[0]!).reverse()) : bindReverse(args[0]!);
      },
      ...each(["equals", "notEquals", "less", "lessOrEquals", "greater", "greaterOrEquals"], bindComparison),
      ...each(["isDistinctFrom", "isNotDistinctFrom"], bindComparison),
      ...each(["in", "notIn"], bindIn),
      ...each(["if", "multiIf"], bindBranches),
      ...each(["greatest", "least"], (name, args) => unpacked(call(name, packedAlike(args)), commonTypeOf(args))),
      ...each(["plus", "minus", "negate", "multiply", "divide", "intDiv", "modulo"], bindVectorOperator),
    },
  };
}
