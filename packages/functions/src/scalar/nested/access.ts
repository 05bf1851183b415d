import { type DataType, MillraceError, typeName } from "@millrace/chunk";
import {
  buildColumn,
  type Column,
  dataType,
  fromByteString,
  type Heap,
  isInteger,
  isNested,
  isNumber,
  LIST_LENGTH,
  listReader,
  notImplemented,
  sameType,
  scalarReader,
  withNullable,
} from "@millrace/chunk/internal";
import { call } from "../../expression/call.js";
import { type Expr, textConstant } from "../../expression/expr.js";
import { checkTypes, constantValue, illegalTypes } from "../../signature.js";
import type { ColumnsOverload, EmittedOverload, ScalarFunction } from "../definition.js";
import type { Extension } from "../extension.js";
import { lengthOf, NOT_FOUND, pickElements, startOf } from "./lists.js";

const FLAG = dataType("UInt8");
const arrayOf = (element: DataType): DataType => ({ kind: "Array", nullable: false, element });

/** A part of each row's value that is a column already, or lists over one. */
interface Part {
  readonly type: DataType;
  of(column: Column): Column;
}

function inLists(part: Part): Part {
  const type = arrayOf(part.type);
  return { type, of: (lists) => ({ ...lists, type, children: [part.of(lists.children![0]!)] }) };
}

function childAt(position: number, type: DataType): Part {
  return { type, of: ({ children }) => children![position]! };
}

function overloadOf(source: Expr, { type, of }: Part): ColumnsOverload {
  return { type, args: [source], canFail: false, columns: (_, [column]) => of(column!) };
}

/** The element of a Tuple, or of each Tuple in an Array, with this name or this position from 1. */
function findElement(type: DataType, key: string | number): Part | undefined {
  if (type.kind === "Array") {
    const part = findElement(type.element, key);
    return part && inLists(part);
  }
  if (type.kind !== "Tuple") return undefined;
  const position = typeof key === "string" ? (type.names?.indexOf(key) ?? -1) : key - 1;
  const element = type.elements[position];
  return element && childAt(position, element);
}

export function hasElement(type: DataType, name: string): boolean {
  return findElement(type, name) !== undefined;
}

function bindTupleElement(args: readonly Expr[]): ColumnsOverload {
  const holdsTuples = (type: DataType): boolean =>
    type.kind === "Array" ? holdsTuples(type.element) : type.kind === "Tuple";
  checkTypes(
    "tupleElement",
    args,
    holdsTuples,
    (type) => !type.nullable && (isInteger(type) || type.kind === "String"),
  );
  const written = constantValue("tupleElement", args, 1);
  const key = typeof written === "string" ? fromByteString(written) : Number(written);
  const part = findElement(args[0]!.type, key);
  if (part) return overloadOf(args[0]!, part);
  throw new MillraceError(
    typeof key === "number" ? "ARGUMENT_OUT_OF_BOUND" : "NOT_FOUND_COLUMN_IN_BLOCK",
    `${typeName(args[0]!.type)} has no element ${key}`,
  );
}

function mapPart(name: string, position: number): ScalarFunction {
  return {
    name,
    arity: 1,
    alsoTakes: isNested,
    bind: (args) => {
      const { type } = args[0]!;
      if (type.kind !== "Map") throw illegalTypes(name, args);
      return overloadOf(args[0]!, inLists(childAt(position, position === 0 ? type.key : type.value)));
    },
  };
}

/** Elements are searched by their stored values, so both types must give those one meaning. */
function checkSearch(name: string, element: DataType, wanted: DataType): void {
  const types = [element, wanted].map((type) => withNullable(type, false));
  const isAlike =
    types.every(isNumber) || types.some(({ kind }) => kind === "Nothing") || sameType(types[0]!, types[1]!);
  if (!isAlike || types.some(isNested))
    throw notImplemented(`Function ${name} looking for a ${typeName(wanted)} among values of ${typeName(element)}`);
}

/** Gives the row of `elements` where each list first has the wanted value. */
function searcher(heap: Heap, lists: Column, elements: Column, wanted: Column): (row: number) => number {
  const [readElement, readWanted] = [scalarReader(heap, elements), scalarReader(heap, wanted)];
  return (row) => {
    const value = readWanted(row);
    const start = startOf(heap, lists, row);
    for (let i = start, end = start + lengthOf(heap, lists, row); i < end; i++) {
      // biome-ignore lint/suspicious/noDoubleEquals: it compares a number with a bigint exactly.
      if (readElement(i) == value) return i;
    }
    return NOT_FOUND;
  };
}

function bindArrayElement(args: readonly Expr[]): ColumnsOverload {
  const [{ type }, { type: keyType }] = [args[0]!, args[1]!];
  const typeOf = (element: DataType): DataType =>
    withNullable(element, element.nullable || keyType.nullable || element.kind === "Nothing");
  if (type.kind === "Map") {
    checkSearch("arrayElement", type.key, keyType);
    return {
      type: typeOf(type.value),
      columns: ({ account, rows }, [maps, wanted]) => {
        const [keys, values] = maps!.children![0]!.children!;
        return pickElements(account, values!, rows, searcher(account.heap, maps!, keys!, wanted!));
      },
    };
  }
  if (type.kind !== "Array" || !isInteger(keyType)) throw illegalTypes("arrayElement", args);
  return {
    type: typeOf(type.element),
    columns: ({ account, rows }, [lists, positions]) => {
      const readPosition = scalarReader(account.heap, positions!);
      const elements = {
        ...lists!.children![0]!,
        ...(type.element.kind === "Nothing" && { type: typeOf(type.element) }),
      };
      return pickElements(account, elements, rows, (row) => {
        const length = lengthOf(account.heap, lists!, row);
        // Positions start from 1, or from -1 at the end.
        const position = Number(readPosition(row));
        const index = position < 0 ? length + position : position - 1;
        return index >= 0 && index < length ? startOf(account.heap, lists!, row) + index : NOT_FOUND;
      });
    },
  };
}

function bindHas(args: readonly Expr[]): ColumnsOverload | Expr {
  const [list, wanted] = [args[0]!, args[1]!];
  if (list.type.kind === "Map") return call("has", [call("mapKeys", [list]), wanted]);
  if (list.type.kind !== "Array") throw illegalTypes("has", args);
  checkSearch("has", list.type.element, wanted.type);
  return {
    type: FLAG,
    canFail: false,
    columns: ({ account, rows }, [lists, values]) => {
      const search = searcher(account.heap, lists!, lists!.children![0]!, values!);
      return buildColumn(account, FLAG, rows, (row) => Number(search(row) !== NOT_FOUND));
    },
  };
}

function bindJoin(args: readonly Expr[]): ColumnsOverload {
  const name = "arrayStringConcat";
  checkTypes(
    name,
    args,
    ({ kind }) => kind === "Array",
    ({ kind, nullable }) => kind === "String" && !nullable,
  );
  const separator = args[1] ? String(constantValue(name, args, 1)) : "";
  const type = dataType("String");
  return {
    type,
    args: [call("CAST", [args[0]!, textConstant("Array(Nullable(String))")])],
    canFail: false,
    columns: ({ account, rows }, [lists]) => {
      const read = listReader(account.heap, lists!, scalarReader(account.heap, lists!.children![0]!));
      return buildColumn(account, type, rows, (row) =>
        read(row)
          .filter((text) => text !== null)
          .join(separator),
      );
    },
  };
}

function bindLength(name: string, args: readonly Expr[], test?: "eq" | "ne"): EmittedOverload {
  checkTypes(name, args, ({ kind }) => kind !== "Tuple");
  return {
    type: test ? FLAG : dataType("UInt64"),
    emit: (_, [list]) => {
      const length = list!.value.load("u32", LIST_LENGTH);
      return test ? length[test](0) : length.to("u64");
    },
  };
}

const anyType = (): boolean => true;

export const NESTED_ACCESS_FUNCTIONS: readonly ScalarFunction[] = [
  { name: "tupleElement", arity: 2, handlesNulls: true, alsoTakes: isNested, bind: bindTupleElement },
  { name: "arrayElement", arity: 2, alsoTakes: anyType, bind: bindArrayElement },
  { name: "has", arity: 2, handlesNulls: true, alsoTakes: anyType, bind: bindHas },
  mapPart("mapKeys", 0),
  mapPart("mapValues", 1),
  {
    name: "mapContainsKey",
    aliases: ["mapContains"],
    arity: 2,
    handlesNulls: true,
    alsoTakes: anyType,
    bind: ([map, key]) => call("has", [call("mapKeys", [map!]), key!]),
  },
  { name: "arrayStringConcat", arity: [1, 2], alsoTakes: isNested, bind: bindJoin },
];

export const NESTED_EXTENSION: Extension = {
  takes: isNested,
  unchanged: ["CAST", "toString", "toTypeName", "materialize", "ignore", "isNull", "isNotNull", "assumeNotNull"],
  binders: {
    length: (args) => bindLength("length", args),
    empty: (args) => bindLength("empty", args, "eq"),
    notEmpty: (args) => bindLength("notEmpty", args, "ne"),
  },
};
