import { type DataType, MillraceError } from "@millrace/chunk";
import { buildDatumColumn, childTypes, tupleColumn } from "@millrace/chunk/internal";
import { cast } from "../../expression/call.js";
import type { Expr } from "../../expression/expr.js";
import { illegalTypes } from "../../signature.js";
import { commonTypeOf } from "../../types/common-type.js";
import type { ColumnsOverload, ScalarFunction } from "../definition.js";
import { listsOf } from "./lists.js";

export function tupleOf(type: DataType, args: readonly Expr[]): ColumnsOverload {
  return { type, args, canFail: false, columns: (_, columns) => tupleColumn(type, columns) };
}

function emptyLists(type: DataType): ColumnsOverload {
  return {
    type,
    canFail: false,
    columns: ({ account, rows }) => buildDatumColumn(account, type, new Array(rows).fill([])),
  };
}

function bindArray(args: readonly Expr[]): ColumnsOverload {
  const element = commonTypeOf(args);
  const type: DataType = { kind: "Array", nullable: false, element };
  if (args.length === 0) return emptyLists(type);
  return {
    type,
    args: args.map((arg) => cast(arg, element)),
    canFail: false,
    columns: ({ account, rows }, columns) => listsOf(account, type, columns, rows),
  };
}

function bindMap(args: readonly Expr[]): ColumnsOverload {
  if (args.length % 2 === 1)
    throw new MillraceError("NUMBER_OF_ARGUMENTS_DOESNT_MATCH", "Function map takes pairs of a key and a value");
  const key = commonTypeOf(args.filter((_, i) => i % 2 === 0));
  const value = commonTypeOf(args.filter((_, i) => i % 2 === 1));
  if (key.nullable) throw illegalTypes("map", args);
  const type: DataType = { kind: "Map", nullable: false, key, value };
  if (args.length === 0) return emptyLists(type);
  return {
    type,
    args: args.map((arg, i) => cast(arg, i % 2 === 0 ? key : value)),
    canFail: false,
    columns: ({ account, rows }, columns) => {
      const entries = Array.from({ length: columns.length / 2 }, (_, i) =>
        tupleColumn(childTypes(type)[0]!, columns.slice(2 * i, 2 * i + 2)),
      );
      return listsOf(account, type, entries, rows);
    },
  };
}

const ANYTHING = { arity: [0, Number.POSITIVE_INFINITY], handlesNulls: true, alsoTakes: () => true } as const;

export const NESTED_CONSTRUCTORS: readonly ScalarFunction[] = [
  { ...ANYTHING, name: "array", bind: bindArray },
  { ...ANYTHING, name: "map", bind: bindMap },
  {
    ...ANYTHING,
    name: "tuple",
    bind: (args) => tupleOf({ kind: "Tuple", nullable: false, elements: args.map(({ type }) => type) }, args),
  },
];
