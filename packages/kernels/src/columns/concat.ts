import {
  type Account,
  allocateColumn,
  type Column,
  NO_NULLS,
  type RowSet,
  StringArena,
  VIEW_BYTES,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";

/**
 * Copies one or more row sets with the same types into one temporary one. The bytes of strings are copied too, so the
 * result keeps none of its sources' buffers alive.
 */
export function concatRows(account: Account, parts: readonly RowSet[]): RowSet {
  const rows = parts.reduce((sum, part) => sum + part.rows, 0);
  return { rows, columns: parts[0]!.columns.map((_, position) => concatColumn(account, parts, position, rows)) };
}

function concatColumn(account: Account, parts: readonly RowSet[], position: number, rows: number): Column {
  const { copy, ownStrings } = kernelsOf(columnsModule, account.heap);
  const { type } = parts[0]!.columns[position]!;
  const width = widthOf(type);
  const hasNulls = parts.some((part) => part.columns[position]!.nulls !== NO_NULLS);
  const target = allocateColumn(account, type, rows, hasNulls);

  let row = 0;
  for (const part of parts) {
    const { values, nulls } = part.columns[position]!;
    copy(target.values + row * width, values, part.rows * width);
    if (hasNulls) copy(target.nulls + row, nulls, part.rows);
    row += part.rows;
  }
  if (type.kind !== "String") return target;
  const arena = StringArena.temporary(account);
  ownStrings(target.values, VIEW_BYTES, rows, arena.address);
  return withOwners(target, arena.owners());
}
