// Aggregates made of other aggregates.
import { type DataType, MillraceError } from "@millrace/chunk";
import {
  type Column,
  childTypes,
  isNumber,
  LIST_BYTES,
  type RowSet,
  scalarReader,
  tupleColumn,
} from "@millrace/chunk/internal";
import { gatherRows } from "@millrace/kernels";
import { perAccount } from "../compiler/per-account.js";
import { call } from "../expression/call.js";
import { type ConstantExpr, column, type Expr } from "../expression/expr.js";
import { Reducer } from "../grouping/reducer.js";
import { type FlatLists, flatten, NOT_FOUND, pickElements } from "../scalar/nested/lists.js";
import { checkArity, checkTypes, illegalTypes } from "../signature.js";
import { type AggregateCall, aggregate } from "./aggregate-call.js";
import { arrayOf, collecting, itemsOf } from "./buffers.js";
import {
  type AggregateFunction,
  type AggregateOverload,
  type ColumnsAggregate,
  type FinishContext,
  isAnyType,
} from "./definition.js";
import { GROUP_NUMBER, listsByGroup, numberElements, sortedBy, stored } from "./finishing.js";
import { counted } from "./general.js";

/** Over no rows it gives its type's default, and not NaN or the like. */
export function orDefault(inner: AggregateOverload): AggregateOverload {
  const common = { ...counted(inner), type: inner.type };
  if ("finish" in inner) {
    if (!isNumber(inner.type)) return inner;
    return { ...common, finish: (routine, state) => state.at(-1)!.ne(0).select(inner.finish(routine, state), 0) };
  }
  return {
    ...common,
    finishColumns: (context, fields) => {
      const { account, rows } = context;
      const countAt = scalarReader(account.heap, fields.at(-1)!);
      const results = inner.finishColumns(context, fields.slice(0, -1));
      return pickElements(account, results, rows, (row) => (countAt(row) === 0n ? NOT_FOUND : row));
    },
  };
}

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

/** A DISTINCT aggregate, over arguments of its own, whose states can be merged even if they saw the same rows. */
export function mergeableDistinct(distinct: AggregateCall): ColumnsAggregate {
  const args = distinct.args.map(({ type }, i) => column(i, type));
  const reducerFor = perAccount(
    (account) => new Reducer(account, [GROUP_NUMBER], { ...distinct, args, condition: undefined }),
  );
  const rows = collecting(args.length);
  return {
    ...rows,
    type: distinct.type,
    finishColumns: (context, buffers) => {
      const items = args.map(({ type }, i) => itemsOf(context, buffers[i]!, { ...type, nullable: false }));
      const input = { rows: items[0]!.count, columns: items.map(({ elements }) => elements) };
      return reducerFor(context.account).reduce(numberElements(context, items[0]!), input, context.rows);
    },
  };
}

/** The elements of lists that must have equal lengths, as rows. */
function zipLists({ account }: FinishContext, { rows, columns }: RowSet): { first: FlatLists; elements: RowSet } {
  const all = columns.map((lists) => flatten(account, lists, rows));
  const [first, ...others] = all.map(({ lists }) =>
    account.heap.u8.subarray(lists.values, lists.values + rows * LIST_BYTES),
  );
  if (!others.every((ranges) => ranges.equals(first!))) {
    throw new MillraceError(
      "SIZES_OF_ARRAYS_DONT_MATCH",
      "The arrays of an aggregate function must have equal lengths",
    );
  }
  return { first: all[0]!, elements: { rows: all[0]!.count, columns: all.map(({ elements }) => elements) } };
}

/** The same, for lists that each belong to a group. */
function elementsByGroup(
  context: FinishContext,
  groups: Column,
  input: RowSet,
): { groups: Column; first: FlatLists; elements: RowSet } {
  const zipped = zipLists(context, input);
  const groupOf = (row: number): number => context.account.heap.u32[(groups.values >>> 2) + row]!;
  return { ...zipped, groups: numberElements({ ...context, rows: input.rows }, zipped.first, groupOf) };
}

type Binder = (inner: string, args: readonly Expr[], parameters: readonly ConstantExpr[]) => AggregateOverload;

function isArray({ kind }: DataType): boolean {
  return kind === "Array";
}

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

/** Compiles an aggregate over the elements of each row's arrays, as `arrayReduce` is. Argument `i` of the call is column `i`. */
export function arrayReducer(inner: AggregateCall): (context: FinishContext, arrays: readonly Column[]) => Column {
  const reducerFor = perAccount((account) => new Reducer(account, [GROUP_NUMBER], inner));
  return (context, arrays) => {
    const { first, elements } = zipLists(context, { rows: context.rows, columns: arrays });
    return reducerFor(context.account).reduce(numberElements(context, first), elements, context.rows);
  };
}

const bindArray: Binder = (name, args, parameters) => {
  const inner = overElements(name, "Array", args, parameters);
  const reducerFor = perAccount((account) => new Reducer(account, [GROUP_NUMBER], inner));
  return deferring(args, inner.type, (context, rowGroups, input) => {
    const { groups, elements } = elementsByGroup(context, rowGroups, input);
    return reducerFor(context.account).reduce(groups, elements, context.rows);
  });
};

const bindForEach: Binder = (name, args, parameters) => {
  const inner = overElements(name, "ForEach", args, parameters);
  const type = arrayOf(inner.type);
  const reducerFor = perAccount((account) => new Reducer(account, [GROUP_NUMBER, GROUP_NUMBER], inner));
  return deferring(args, type, (context, rowGroups, input) => {
    const { groups, first, elements } = elementsByGroup(context, rowGroups, input);
    const places = numberElements({ ...context, rows: input.rows }, first, (_, place) => place);
    // Each place is first met after those before it, so the results are in order.
    const { rows, columns } = reducerFor(context.account).group([groups, places], elements);
    return listsByGroup(context, type, { rows, columns: [columns[0]!, columns[2]!] });
  });
};

/** Compiles calls over the columns after a key. It gives each group's number and keys in order, with their results. */
function keyedReducer(
  key: DataType,
  calls: readonly AggregateCall[],
): (context: FinishContext, groups: Column, elements: RowSet) => RowSet {
  const reducersFor = perAccount((account) => calls.map((inner) => new Reducer(account, [GROUP_NUMBER, key], inner)));
  return ({ account }, groups, elements) => {
    // They all meet the keys in one order.
    const results = reducersFor(account).map((reducer) => reducer.group([groups, elements.columns[0]!], elements));
    const columns = [...results[0]!.columns.slice(0, 2), ...results.map((result) => result.columns[2]!)];
    return sortedBy(account, { rows: results[0]!.rows, columns }, 2);
  };
}

const bindMap: Binder = (name, args, parameters) => {
  const { type: map } = args[0]!;
  if (isArray(map) && ["sum", "min", "max"].includes(name)) return bindKeyedArrays(name, args, parameters);
  if (map.kind !== "Map" || args.length > 1) throw illegalTypes(`${name}Map`, args);
  const inner = aggregate(name, [column(1, map.value)], { parameters });
  const type: DataType = { ...map, value: inner.type };
  const reduce = keyedReducer(map.key, [inner]);
  return deferring(args, type, (context, rowGroups, input) => {
    const { groups, first } = elementsByGroup(context, rowGroups, input);
    const { rows, columns } = reduce(context, groups, { rows: first.count, columns: first.elements.children! });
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
  const type: DataType = { kind: "Tuple", nullable: false, elements };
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
  const { heap } = account;
  const sums = columns.slice(2).map((sum) => scalarReader(heap, sum));
  const indexes = account.temporary(4 * rows);
  let count = 0;
  for (let row = 0; row < rows; row++)
    if (sums.some((read) => Number(read(row)) !== 0)) heap.u32[(indexes >>> 2) + count++] = row;
  return gatherRows(account, columns, indexes, count);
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
