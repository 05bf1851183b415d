// Work on whole columns that several aggregates' results need.
import type { DataType } from "@millrace/chunk";
import {
  type Account,
  type Column,
  dataType,
  isNested,
  MAX_CHUNK_ROWS,
  NO_NULLS,
  type RowSet,
  sliceRows,
  withNullable,
} from "@millrace/chunk/internal";
import { concatColumn, sortRows } from "@millrace/kernels/internal";
import { perAccount } from "../compiler/per-account.js";
import { compileExpressions } from "../compiler/program.js";
import { column, type Expr } from "../expression/expr.js";
import { type FlatLists, Lists, rowsOfElements } from "../scalar/nested/lists.js";
import { packed, unpacked } from "../scalar/packing/functions.js";
import type { FinishContext } from "./definition.js";

export const GROUP_NUMBER = dataType("UInt32");

/** An argument in a form that a state can hold. */
export interface Stored {
  readonly arg: Expr;
  /** The types of the argument's values, and of what is held. Neither is Nullable, since NULLs are skipped. */
  readonly type: DataType;
  readonly heldType: DataType;
  /** Turns held values back into the argument's. */
  restore(account: Account, held: Column, rows: number): Column;
}

/** A nested value is held packed. So is one whose NULLs count. */
export function stored(arg: Expr, keepsNulls = false): Stored {
  const type = keepsNulls ? arg.type : withNullable(arg.type, false);
  if (!isNested(type) && !type.nullable)
    return { arg, type, heldType: type, restore: (_, held) => ({ ...held, type }) };
  const heldType = dataType("String");
  const programFor = perAccount((account) => compileExpressions(account, [unpacked(column(0, heldType), type)]));
  const restore = (account: Account, held: Column, rows: number): Column => {
    const unpack = (slice: RowSet): Column => programFor(account)(slice)[0]!;
    if (rows <= MAX_CHUNK_ROWS) return unpack({ rows, columns: [held] });
    const parts = slicesOf({ rows, columns: [held] }, MAX_CHUNK_ROWS);
    return concatColumn(
      account,
      parts.map((slice) => ({ rows: slice.rows, column: unpack(slice) })),
    );
  };
  return { arg: packed(arg), type, heldType, restore };
}

export function slicesOf(source: RowSet, most: number): RowSet[] {
  return Array.from({ length: Math.ceil(source.rows / most) }, (_, i) =>
    sliceRows(source, i * most, Math.min(most, source.rows - i * most)),
  );
}

/** A temporary block of UInt32 numbers, as a column. */
export function numbersAt(block: number): Column {
  return { type: GROUP_NUMBER, values: block, nulls: NO_NULLS, owners: [block] };
}

/** For each element of some flat lists, the row of its list. */
export function numberElements({ account, rows }: FinishContext, { lists, count }: FlatLists): Column {
  return numbersAt(rowsOfElements(account, lists, rows, count));
}

/** Sorts by the first `keys` columns, all ascending but the one at `descending`. */
export function sortedBy(account: Account, source: RowSet, keys: number, descending?: number): RowSet {
  const order = Array.from({ length: keys }, (_, at) => ({
    column: at,
    descending: at === descending,
    nullsFirst: false,
  }));
  return sortRows(account, source, order);
}

/** A list for each group, of at most `limit` of its elements. The rows are a group's number, in order, and an element. */
export function listsByGroup(
  { account, rows }: FinishContext,
  type: DataType,
  { rows: count, columns: [groups, elements] }: RowSet,
  limit = Number.POSITIVE_INFINITY,
): Column {
  const { u32 } = account.heap;
  const lists = Lists.allocate(account, type, rows);
  for (let group = 0, end = 0; group < rows; group++) {
    const start = end;
    while (end < count && u32[(groups!.values >>> 2) + end] === group) end++;
    lists.set(group, start, Math.min(limit, end - start));
  }
  return lists.over(elements!);
}
