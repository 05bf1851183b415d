import {
  type Account,
  allocateColumn,
  type Column,
  isView,
  NO_NULLS,
  type RowSet,
  tupleColumn,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";

/** A temporary column of the rows at `count` UInt32 indexes. Strings and lists keep pointing into the source's contents. */
export function gatherColumn(account: Account, source: Column, indexes: number, count: number): Column {
  if (source.type.kind === "Tuple")
    return tupleColumn(source.type, gatherRows(account, source.children!, indexes, count).columns);
  const { gather } = kernelsOf(columnsModule, account.heap);
  const target = allocateColumn(account, source.type, count, source.nulls !== NO_NULLS);
  gather(target.values, source.values, widthOf(source.type), indexes, count);
  if (source.nulls !== NO_NULLS) gather(target.nulls, source.nulls, 1, indexes, count);
  if (source.children) return { ...target, children: source.children };
  return isView(source.type) ? withOwners(target, source.owners) : target;
}

export function gatherRows(account: Account, columns: readonly Column[], indexes: number, count: number): RowSet {
  return { rows: count, columns: columns.map((column) => gatherColumn(account, column, indexes, count)) };
}
