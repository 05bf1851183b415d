// Functions that tell an Array's elements apart.
import type { DataType } from "@millrace/chunk";
import {
  dataType,
  isFloat,
  isNested,
  isNumber,
  NO_NULLS,
  type Scalar,
  scalarReader,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { checkCancelled } from "../../compiler/lifting.js";
import { call, cast } from "../../expression/call.js";
import { datumExpr } from "../../expression/datum.js";
import { constant, type Expr } from "../../expression/expr.js";
import { closureOf, mapOver } from "../../expression/lambda.js";
import { commonTypeOf } from "../../types/common-type.js";
import type { ColumnsOverload, ScalarFunction } from "../definition.js";
import { packed } from "../packing/functions.js";
import { ANY_TYPES, arrayOf, elementOf, isEmptyType, MANY } from "./arguments.js";
import { higherOrder } from "./lambdas.js";
import { flatten, Indexes, Lists } from "./lists.js";
import { rearranging } from "./reshaping.js";

const COUNT = dataType("UInt32");

/** An Array whose elements, read as scalars, are the same where these are. Floats go by their bits. */
function keysOf(name: string, arrays: readonly Expr[]): Expr {
  const element = elementOf(name, arrays);
  if (arrays.length > 1) return keysOf(name, [call("arrayZip", arrays)]);
  return isNested(element) || isFloat(element) ? mapOver(arrays, (value) => packed(value)) : arrays[0]!;
}

/** Numbers each element by what it has in common with those before it in its list. `seen` starts empty for each list. */
function enumeration(
  name: string,
  numberOf: (known: number | undefined, seen: Map<Scalar, number>) => number,
): ScalarFunction {
  return {
    ...ANY_TYPES,
    name,
    arity: [1, MANY],
    bind: (args): ColumnsOverload => ({
      type: arrayOf(COUNT),
      args: [keysOf(name, args)],
      canFail: false,
      columns: ({ account, rows, host }, [column]) => {
        const flat = flatten(account, column!, rows);
        const lists = new Lists(account.heap, flat.lists);
        const read = scalarReader(account.heap, flat.elements);
        const numbers = new Indexes(account, flat.count);
        for (let row = 0; row < rows; row++) {
          checkCancelled(host);
          const seen = new Map<Scalar, number>();
          for (let index = lists.start(row), end = lists.end(row); index < end; index++) {
            const key = read(index);
            const number = numberOf(seen.get(key), seen);
            seen.set(key, number);
            numbers.push(number);
          }
        }
        return lists.over({ type: COUNT, values: numbers.address, nulls: NO_NULLS, owners: [numbers.address] });
      },
    }),
  };
}

const ONE = constant(1, dataType("UInt8"));

/** The first of each value, and of the NULLs. */
function firstOccurrences(array: Expr): Expr {
  return keepWhere([array, call("arrayEnumerateUniq", [array])], (_, occurrence) => call("equals", [occurrence, ONE]));
}

export function keepWhere(arrays: readonly Expr[], test: (...elements: Expr[]) => Expr): Expr {
  return call(
    "arrayFilter",
    arrays,
    closureOf(
      arrays.map((array) => elementOf("arrayFilter", [array])),
      test,
    ),
  );
}

function bindDistinct(args: readonly Expr[]): Expr {
  const element = elementOf("arrayDistinct", args);
  if (!element.nullable) return firstOccurrences(args[0]!);
  if (element.kind === "Nothing") return datumExpr([], arrayOf(withNullable(element, false)));
  const present = keepWhere(args, (value) => call("isNotNull", [value]));
  return firstOccurrences(mapOver([present], (value) => call("assumeNotNull", [value])));
}

function bindCompact(list: Expr, results: Expr): ColumnsOverload {
  const element = elementOf("arrayCompact", [results]);
  const keys =
    isNested(element) || isFloat(element) ? mapOver([results], (value) => packed(value, "nullsLast")) : results;
  return rearranging([list, keys], ({ account: { heap } }, lists, [column]) => {
    const keyLists = new Lists(heap, column!);
    const read = scalarReader(heap, keyLists.elements);
    return (row, chosen) => {
      let previous: Scalar | undefined;
      for (let i = 0; i < lists.length(row); i++) {
        const key = read(keyLists.start(row) + i);
        if (key !== previous) chosen.push(lists.start(row) + i);
        previous = key;
      }
    };
  });
}

/** The least type that holds what all these types can. */
function sharedType(types: readonly DataType[], common: DataType): DataType {
  const nullable = types.every((type) => type.nullable);
  if (!types.every(isNumber)) return withNullable(common, nullable);
  const integers = types.filter((type) => !isFloat(type));
  const narrowest = (integers.length > 0 ? integers : types).reduce((best, type) =>
    widthOf(type) < widthOf(best) ? type : best,
  );
  return withNullable(narrowest, nullable);
}

/** The values come in the order of the first Array. */
function bindIntersect(args: readonly Expr[]): Expr {
  const elements = args.map((arg) => elementOf("arrayIntersect", args, arg));
  if (elements.some(isEmptyType)) return call("array", []);
  const type = commonTypeOf(args);
  const shared = args
    .map((arg) => firstOccurrences(cast(arg, type)))
    .reduce((kept, other) => {
      const both = call("arrayConcat", [other, kept]);
      return keepWhere([both, call("arrayEnumerateUniq", [both])], (_, occurrence) =>
        call("greater", [occurrence, ONE]),
      );
    });
  return cast(shared, arrayOf(sharedType(elements, elementOf("arrayIntersect", [shared]))));
}

export function distinctFunctions(): ScalarFunction[] {
  return [
    enumeration("arrayEnumerateUniq", (known = 0) => known + 1),
    enumeration("arrayEnumerateDense", (known, seen) => known ?? seen.size + 1),
    { ...ANY_TYPES, name: "arrayDistinct", arity: 1, bind: bindDistinct },
    {
      ...ANY_TYPES,
      name: "arrayUniq",
      arity: [1, MANY],
      bind: (args) => call("arrayMax", [call("arrayEnumerateDense", args)]),
    },
    { ...ANY_TYPES, name: "arrayIntersect", arity: [1, MANY], bind: bindIntersect },
    { ...ANY_TYPES, name: "arrayUnion", arity: [1, MANY], bind: (args) => firstOccurrences(call("arrayConcat", args)) },
    higherOrder("arrayCompact", { isLambdaOptional: true }, bindCompact),
  ];
}
