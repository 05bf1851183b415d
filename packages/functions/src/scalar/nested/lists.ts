// Work on whole columns of Arrays and Maps, which moves ranges and indexes, and shares what they point to.
import { MillraceError } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  buildDatumColumn,
  type Column,
  childTypes,
  type DataType,
  type Heap,
  LIST_BYTES,
  LIST_LENGTH,
  LIST_START,
  NO_NULLS,
  sliceColumn,
  tupleColumn,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { columnsModule, concatColumn, gatherColumn, kernelsOf } from "@millrace/kernels";
import type { ColumnsContext } from "../definition.js";

export const NOT_FOUND = -1;
/** What one function may make in one chunk. */
const MAX_ELEMENTS = 500_000_000;

const LIST_WORDS = LIST_BYTES / 4;
const START_WORD = LIST_START / 4;
const LENGTH_WORD = LIST_LENGTH / 4;

/** Reads and writes the ranges of a list column. */
export class Lists {
  private readonly words: Uint32Array;

  static allocate(account: Account, type: DataType, rows: number): Lists {
    return new Lists(account.heap, allocateColumn(account, type, rows));
  }

  constructor(
    heap: Heap,
    readonly column: Column,
  ) {
    this.words = heap.u32.subarray(column.values >>> 2);
  }

  get elements(): Column {
    return this.column.children![0]!;
  }

  start(row: number): number {
    return this.words[row * LIST_WORDS + START_WORD]!;
  }

  length(row: number): number {
    return this.words[row * LIST_WORDS + LENGTH_WORD]!;
  }

  end(row: number): number {
    return this.start(row) + this.length(row);
  }

  set(row: number, start: number, length: number): void {
    this.words[row * LIST_WORDS + START_WORD] = start;
    this.words[row * LIST_WORDS + LENGTH_WORD] = length;
  }

  /** The column of these ranges over other elements. */
  over(elements: Column): Column {
    return { ...this.column, children: [elements] };
  }
}

/** Temporary room for row numbers. */
export class Indexes {
  readonly address: number;
  readonly items: Uint32Array;
  /** How many have been pushed. */
  count = 0;

  constructor(account: Account, capacity: number) {
    checkElementCount(capacity);
    this.address = account.temporary(4 * capacity);
    this.items = account.heap.u32.subarray(this.address >>> 2, (this.address >>> 2) + capacity);
  }

  push(index: number): void {
    this.items[this.count++] = index;
  }

  pushRange(from: number, to: number): void {
    for (let index = from; index < to; index++) this.push(index);
  }
}

export function checkElementCount(count: number, code = "TOO_LARGE_ARRAY_SIZE"): void {
  if (count > MAX_ELEMENTS)
    throw new MillraceError(code, `Arrays of ${count} elements in one block exceed the limit of ${MAX_ELEMENTS}`);
}

export function countElements({ heap }: Account, lists: Column, rows: number): number {
  return kernelsOf(columnsModule, heap).countElements(lists.values, rows);
}

/** How many elements the lists in some rows have, at every depth. */
export function countAllElements(account: Account, column: Column, rows: number): number {
  const { type, children = [] } = column;
  if (type.kind === "Tuple") return children.reduce((sum, child) => sum + countAllElements(account, child, rows), 0);
  if (!children[0]) return 0;
  if (!children[0].children) return countElements(account, column, rows);
  const { elements, count } = flatten(account, column, rows);
  return count + countAllElements(account, elements, count);
}

export function emptyLists(account: Account, type: DataType, rows: number): Column {
  const lists = Lists.allocate(account, type, rows);
  kernelsOf(columnsModule, account.heap).clear(lists.column.values, rows * LIST_BYTES);
  return lists.over(buildDatumColumn(account, childTypes(type)[0]!, []));
}

/** Lists whose elements lie one after another, with none between that belong to no row. */
export interface FlatLists<Elements = Column> {
  /** Each starts where the one before ends. */
  readonly lists: Column;
  readonly elements: Elements;
  readonly count: number;
}

export function flatten(account: Account, source: Column, rows: number): FlatLists {
  const from = new Lists(account.heap, source);
  const count = countElements(account, source, rows);
  const lists = Lists.allocate(account, source.type, rows);
  const first = rows > 0 ? from.start(0) : 0;
  let row = 0;
  for (let start = 0; row < rows && from.start(row) === first + start; start += from.length(row++)) {
    lists.set(row, start, from.length(row));
  }
  let elements = sliceColumn(from.elements, first);
  if (row < rows) {
    const { address } = new Indexes(account, count);
    kernelsOf(columnsModule, account.heap).listElements(address, lists.column.values, 0, source.values, rows);
    elements = gatherColumn(account, from.elements, address, count);
  }
  return { lists: lists.over(elements), elements, count };
}

/** Flattens lists that must have equal lengths in each row, so that their elements line up. Skipped rows get none. */
export function flattenTogether(
  { account, rows, skipped }: Omit<ColumnsContext, "host">,
  name: string,
  sources: readonly Column[],
): FlatLists<Column[]> {
  const { heap } = account;
  const all = sources.map((source) => {
    if (skipped === NO_NULLS) return flatten(account, source, rows);
    const [from, kept] = [new Lists(heap, source), Lists.allocate(account, source.type, rows)];
    for (let row = 0; row < rows; row++) kept.set(row, from.start(row), heap.u8[skipped + row] ? 0 : from.length(row));
    return flatten(account, kept.over(from.elements), rows);
  });
  const [first, ...others] = all.map(({ lists }) => new Lists(heap, lists));
  for (const other of others) {
    for (let row = 0; row < rows; row++) if (other.length(row) !== first!.length(row)) throw unequalSizes(name);
  }
  return { ...all[0]!, elements: all.map(({ elements }) => elements) };
}

export function unequalSizes(name: string): MillraceError {
  return new MillraceError("SIZES_OF_ARRAYS_DONT_MATCH", `The arrays of ${name} must have equal sizes`);
}

/** The address of the row number of each of the `count` elements of flat lists. */
export function rowsOfElements(account: Account, column: Column, rows: number, count: number): number {
  const lists = new Lists(account.heap, column);
  const { address, items } = new Indexes(account, count);
  for (let row = 0, at = 0; row < rows; row++) for (const end = lists.end(row); at < end; at++) items[at] = row;
  return address;
}

/** New lists of the rows of `elements` that `choose` pushes for each row, which are at most `capacity` in all. */
export function chooseElements(
  { account, rows }: Pick<ColumnsContext, "account" | "rows">,
  elements: Column,
  capacity: number,
  choose: (row: number, chosen: Indexes) => void,
): Column {
  const lists = Lists.allocate(account, { kind: "Array", nullable: false, element: elements.type }, rows);
  const chosen = new Indexes(account, capacity);
  for (let row = 0; row < rows; row++) {
    const start = chosen.count;
    choose(row, chosen);
    lists.set(row, start, chosen.count - start);
  }
  return lists.over(gatherColumn(account, elements, chosen.address, chosen.count));
}

/** Lists whose elements are each row's values of `parts`, which all have one type. */
export function listsOf(context: ColumnsContext, parts: readonly Column[]): Column {
  const { account, rows } = context;
  const all = concatColumn(
    account,
    parts.map((column) => ({ column, rows })),
  );
  return chooseElements(context, all, rows * parts.length, (row, chosen) => {
    for (let part = 0; part < parts.length; part++) chosen.push(part * rows + row);
  });
}

/** For each row, the row of `elements` that `locate` gives, or the type's default where that is `NOT_FOUND`. */
export function pickElements(
  account: Account,
  elements: Column,
  rows: number,
  locate: (row: number) => number,
): Column {
  const { address, items } = new Indexes(account, rows);
  const missing: number[] = [];
  for (let row = 0; row < rows; row++) {
    const index = locate(row);
    if (index === NOT_FOUND) missing.push(row);
    items[row] = Math.max(index, 0);
  }
  const picked = gatherColumn(account, elements, address, rows);
  return missing.length === 0 ? picked : withDefaults(account, picked, rows, missing);
}

/** Overwrites some rows of a column that nobody else has yet. */
function withDefaults(account: Account, column: Column, rows: number, missing: readonly number[]): Column {
  const { type, values, children = [] } = column;
  if (type.kind === "Tuple")
    return tupleColumn(
      type,
      children.map((child) => withDefaults(account, child, rows, missing)),
    );
  const { u8 } = account.heap;
  const width = widthOf(type);
  const blank = buildDatumColumn(account, type, [null]);
  for (const row of missing)
    for (let byte = 0; byte < width; byte++) u8[values + row * width + byte] = u8[blank.values + byte]!;
  if (!type.nullable) return withOwners(column, blank.owners);
  const nulls = account.temporary(rows);
  for (let row = 0; row < rows; row++) u8[nulls + row] = column.nulls === NO_NULLS ? 0 : u8[column.nulls + row]!;
  for (const row of missing) u8[nulls + row] = 1;
  return withOwners({ ...column, nulls }, [nulls, ...blank.owners]);
}
