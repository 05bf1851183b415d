// Work on whole columns of Arrays and Maps, which moves ranges and indexes, and shares what they point to.
import {
  type Account,
  allocateColumn,
  type Column,
  type DataType,
  type Heap,
  LIST_BYTES,
  LIST_LENGTH,
  LIST_START,
  NO_NULLS,
  tupleColumn,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { columnsModule, concatColumn, gatherColumn, kernelsOf } from "@millrace/kernels";

export const NOT_FOUND = -1;

export function startOf({ u32 }: Heap, list: Column, row: number): number {
  return u32[(list.values + row * LIST_BYTES + LIST_START) >>> 2]!;
}

export function lengthOf({ u32 }: Heap, list: Column, row: number): number {
  return u32[(list.values + row * LIST_BYTES + LIST_LENGTH) >>> 2]!;
}

/** How many elements the lists in some rows have, at every depth. */
export function elementCount(account: Account, column: Column, rows: number): number {
  const { type, children = [] } = column;
  if (type.kind === "Tuple") return children.reduce((sum, child) => sum + elementCount(account, child, rows), 0);
  if (!children[0]) return 0;
  if (!children[0].children) return kernelsOf(columnsModule, account.heap).countElements(column.values, rows);
  const { elements, count } = flatten(account, column, rows);
  return count + elementCount(account, elements, count);
}

/** Lists whose elements lie one after another, with none between that belong to no row. */
export interface FlatLists {
  /** Each starts where the one before ends. Its child is `elements`. */
  readonly lists: Column;
  readonly elements: Column;
  readonly count: number;
}

export function flatten(account: Account, source: Column, rows: number): FlatLists {
  const { countElements, listElements } = kernelsOf(columnsModule, account.heap);
  const count = countElements(source.values, rows);
  const indexes = account.temporary(4 * count);
  const lists = allocateColumn(account, source.type, rows);
  listElements(indexes, lists.values, 0, source.values, rows);
  const elements = gatherColumn(account, source.children![0]!, indexes, count);
  return { lists: { ...lists, children: [elements] }, elements, count };
}

/** Lists whose elements are each row's values of `parts`, which all have the type of the list's child. */
export function listsOf(account: Account, type: DataType, parts: readonly Column[], rows: number): Column {
  const { u32 } = account.heap;
  const lists = allocateColumn(account, type, rows);
  const count = parts.length;
  const indexes = account.temporary(4 * rows * count);
  for (let row = 0; row < rows; row++) {
    u32[(lists.values + row * LIST_BYTES + LIST_START) >>> 2] = row * count;
    u32[(lists.values + row * LIST_BYTES + LIST_LENGTH) >>> 2] = count;
    for (let part = 0; part < count; part++) u32[(indexes >>> 2) + row * count + part] = part * rows + row;
  }
  const all = concatColumn(
    account,
    parts.map((column) => ({ column, rows })),
  );
  return { ...lists, children: [gatherColumn(account, all, indexes, rows * count)] };
}

/** For each row, the row of `elements` that `locate` gives, or the type's default where that is `NOT_FOUND`. */
export function pickElements(
  account: Account,
  elements: Column,
  rows: number,
  locate: (row: number) => number,
): Column {
  const indexes = account.temporary(4 * rows);
  const missing: number[] = [];
  for (let row = 0; row < rows; row++) {
    const index = locate(row);
    if (index === NOT_FOUND) missing.push(row);
    account.heap.u32[(indexes >>> 2) + row] = Math.max(index, 0);
  }
  const picked = gatherColumn(account, elements, indexes, rows);
  return missing.length === 0 ? picked : withDefaults(account, picked, rows, missing);
}

/** Overwrites some rows of a column that nobody else has yet. Zero bytes are the default of every type. */
function withDefaults(account: Account, column: Column, rows: number, missing: readonly number[]): Column {
  const { type, values, children = [] } = column;
  if (type.kind === "Tuple")
    return tupleColumn(
      type,
      children.map((child) => withDefaults(account, child, rows, missing)),
    );
  const { u8 } = account.heap;
  const width = widthOf(type);
  for (const row of missing) for (let byte = 0; byte < width; byte++) u8[values + row * width + byte] = 0;
  if (!type.nullable) return column;
  const nulls = account.temporary(rows);
  for (let row = 0; row < rows; row++) u8[nulls + row] = column.nulls === NO_NULLS ? 0 : u8[column.nulls + row]!;
  for (const row of missing) u8[nulls + row] = 1;
  return withOwners({ ...column, nulls }, [nulls]);
}
