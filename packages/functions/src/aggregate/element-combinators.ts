// -Array, -ForEach and -Map, which apply another aggregate to the elements of their arguments.

import type { DataType } from "@millrace/chunk";
import { type Column, childTypes, NO_NULLS, type RowSet, scalarReader, tupleColumn } from "@millrace/chunk/internal";
import { gatherColumn, gatherRows } from "@millrace/kernels/internal";
import { perAccount } from "../compiler/per-account.js";
import { call } from "../expression/call.js";
import { type ConstantExpr, column, type Expr } from "../expression/expr.js";
import { Reducer } from "../grouping/reducer.js";
import { arrayOf, isArray, tupleType } from "../scalar/nested/arguments.js";
import { flattenTogether, Indexes, indexColumn, Lists, rowsOfElements } from "../scalar/nested/lists.js";
import { checkArity, checkTypes, illegalTypes } from "../signature.js";
import { literalOf } from "../types/literal.js";
import { type AggregateCall, aggregate } from "./aggregate-call.js";
import { collecting, itemsOf } from "./buffers.js";
import {
  type AggregateFunction,
  type AggregateOverload,
  type ColumnsAggregate,
  type FinishContext,
  isAnyType,
} from "./definition.js";
import { GROUP_NUMBER, listsByGroup, numberElements, sortedBy } from "./finishing.js";
import { stored } from "./stored.js";

/** Keeps each row whole, and leaves all the work to `finish`, which gets the rows and the numbers of their groups. */
function deferring(
  args: readonly Expr[],
  type: DataType,
  finish: (context: FinishContext, groups: Column, input: RowSet) => Column,
): ColumnsAggregate {
  const { arg, heldType, restore } = stored(call("tuple", args));
  return {
    ...collecting(1),
    type,
    args: [arg],
    finishColumns: (context, [buffers]) => {
      const items = itemsOf(context, buffers!, heldType);
      const { children } = restore(context.account, items.elements, items.count);
      return finish(context, numberElements(context, items), { rows: items.count, columns: children! });
    },
  };
}

/** The elements of lists that must have equal lengths, as rows, and the group of each. `lists` are the first argument's. */
function elementsByGroup(
  { account, host }: FinishContext,
  rowGroups: Column,
  { rows, columns }: RowSet,
): { groups: Column; lists: Column; elements: RowSet } {
  const flat = flattenTogether({ account, host, rows, skipped: NO_NULLS }, "an aggregate function", columns);
  const { lists, count } = flat[0];
  const groups = gatherColumn(account, rowGroups, rowsOfElements(account, lists, rows, count), count);
  return { groups, lists, elements: { rows: count, columns: flat.map(({ elements }) => elements) } };
}

type Binder = (inner: string, args: readonly Expr[], parameters: readonly ConstantExpr[]) => AggregateOverload;

function overElements(
  name: string,
  suffix: string,
  args: readonly Expr[],
  parameters: readonly ConstantExpr[],
): AggregateCall {
  checkTypes(name + suffix, args, isArray);
  return aggregate(
    name,
    args.map(({ type }, i) => column(i, childTypes(type)[0]!)),
    { parameters },
  );
}

const bindArray: Binder = (name, args, parameters) => {
  const inner = overElements(name, "Array", args, parameters);
  const reducerFor = perAccount((account) => new Reducer(account, [GROUP_NUMBER], inner));
  return deferring(args, inner.type, (context, rowGroups, input) => {
    const { groups, elements } = elementsByGroup(context, rowGroups, input);
    return reducerFor(context.account).reduce(context, groups, elements);
  });
};

const bindForEach: Binder = (name, args, parameters) => {
  const inner = overElements(name, "ForEach", args, parameters);
  const type = arrayOf(inner.type);
  const reducerFor = perAccount((account) => new Reducer(account, [GROUP_NUMBER, GROUP_NUMBER], inner));
  return deferring(args, type, (context, rowGroups, input) => {
    const { groups, lists, elements } = elementsByGroup(context, rowGroups, input);
    const ranges = new Lists(context.account.heap, lists);
    const numbers = new Indexes(context.account, elements.rows);
    for (let row = 0; row < input.rows; row++) numbers.pushRange(0, ranges.length(row));
    const places = indexColumn(numbers.address);
    // Each place is first met after those before it, so the results are in order.
    const { rows, columns } = reducerFor(context.account).group(context, [groups, places], elements);
    return listsByGroup(context, type, { rows, columns: [columns[0]!, columns[2]!] });
  });
};

/** Compiles calls over the columns after a key. It gives each group's number and keys in order, with their results. */
function keyedReducer(
  key: DataType,
  calls: readonly AggregateCall[],
): (context: FinishContext, groups: Column, elements: RowSet) => RowSet {
  const reducersFor = perAccount((account) => calls.map((inner) => new Reducer(account, [GROUP_NUMBER, key], inner)));
  return (context, groups, elements) => {
    const { account } = context;
    // They all meet the keys in one order.
    const results = reducersFor(account).map((reducer) =>
      reducer.group(context, [groups, elements.columns[0]!], elements),
    );
    const columns = [...results[0]!.columns.slice(0, 2), ...results.map((result) => result.columns[2]!)];
    return sortedBy(account, { rows: results[0]!.rows, columns }, 2);
  };
}

const bindMap: Binder = (name, args, parameters) => {
  const { type: map } = args[0]!;
  if (["sum", "min", "max"].includes(name)) {
    if (isArray(map)) return bindKeyedArrays(name, args, parameters);
    if (map.kind === "Tuple" && args.length === 1) {
      const arrays = map.elements.map((_, i) => call("tupleElement", [args[0]!, literalOf(BigInt(i + 1))]));
      return bindKeyedArrays(name, arrays, parameters);
    }
  }
  if (map.kind !== "Map" || args.length > 1) throw illegalTypes(`${name}Map`, args);
  const inner = aggregate(name, [column(1, map.value)], { parameters });
  const type: DataType = { ...map, value: inner.type };
  const reduce = keyedReducer(map.key, [inner]);
  return deferring(args, type, (context, rowGroups, input) => {
    const { groups, elements } = elementsByGroup(context, rowGroups, input);
    const { rows, columns } = reduce(context, groups, { rows: elements.rows, columns: elements.columns[0]!.children! });
    const entries = tupleColumn(childTypes(type)[0]!, columns.slice(1));
    return listsByGroup(context, type, { rows, columns: [columns[0]!, entries] });
  });
};

/** `sumMap(keys, values, ...)` and its kin, whose maps are arrays side by side. */
const bindKeyedArrays: Binder = (name, args, parameters) => {
  checkArity({ name: `${name}Map`, arity: [2, Number.POSITIVE_INFINITY] }, args.length);
  checkTypes(`${name}Map`, args, isArray);
  const [key, ...values] = args.map(({ type }) => childTypes(type)[0]!);
  const calls = values.map((value, i) => aggregate(name, [column(1 + i, value)], { parameters }));
  const elements = [key!, ...calls.map((inner) => inner.type)].map(arrayOf);
  const type = tupleType(elements);
  const reduce = keyedReducer(key!, calls);
  return deferring(args, type, (context, rowGroups, input) => {
    const flat = elementsByGroup(context, rowGroups, input);
    const all = reduce(context, flat.groups, flat.elements);
    const { rows, columns } = name === "sum" ? withoutZeroSums(context, all) : all;
    const lists = elements.map((list, i) =>
      listsByGroup(context, list, { rows, columns: [columns[0]!, columns[1 + i]!] }),
    );
    return tupleColumn(type, lists);
  });
};

function withoutZeroSums({ account }: FinishContext, { rows, columns }: RowSet): RowSet {
  const sums = columns.slice(2).map((sum) => scalarReader(account.heap, sum));
  const kept = new Indexes(account, rows);
  for (let row = 0; row < rows; row++) if (sums.some((read) => Number(read(row)) !== 0)) kept.push(row);
  return gatherRows(account, columns, kept.address, kept.count);
}

/** The function that a name such as `sumIfArray` stands for, if `exists` holds for what is before the suffix. */
export function elementCombinator(name: string, exists: (inner: string) => boolean): AggregateFunction | undefined {
  const binders = { Array: bindArray, ForEach: bindForEach, Map: bindMap };
  const [suffix, bind] = Object.entries(binders).find(([ending]) => name.endsWith(ending)) ?? [];
  const inner = suffix && name.slice(0, -suffix.length);
  if (!inner || !bind || !exists(inner)) return undefined;
  return {
    name,
    arity: [1, Number.POSITIVE_INFINITY],
    parameters: [0, Number.POSITIVE_INFINITY],
    alsoTakes: isAnyType,
    bind: (args, parameters) => bind(inner, args, parameters),
  };
}
