// A decoded page. It has a value for every entry, so that rows can be taken from anywhere in it.
import {
  type Account,
  allocateColumn,
  type Column,
  isView,
  NO_NULLS,
  sliceColumn,
  widthOf,
  withCodes,
  withOwners,
} from "@millrace/chunk/internal";
import type { Selection } from "@millrace/functions";
import { areCodesUseful, columnsModule, gatherColumn, kernelsOf } from "@millrace/kernels";
import { parquetModule } from "../generated/parquet.js";
import { check } from "./limits.js";
import type { Leaf } from "./schema.js";
import { after, type Bytes, ENCODING, isDictionaryEncoding, type PageSections } from "./stored-page.js";
import { decodeRuns, decodeValues } from "./values.js";

/** After its `size` values comes one more, which stands for NULL. */
export interface Dictionary {
  readonly column: Column;
  readonly size: number;
}

export interface Page {
  readonly entries: number;
  /** The entries' values, or the dictionary's. */
  readonly column: Column;
  readonly dictionary: Dictionary | undefined;
  // Each of these is a block with a UInt32 for every entry, or 0.
  readonly indexes: number;
  readonly repetitions: number;
  readonly definitions: number;
}

/** The mask of no NULLs is also a value of every type: zero, or the empty string. */
const ZERO = NO_NULLS;

export function decodeDictionary(
  account: Account,
  leaf: Leaf,
  { encoding, values }: PageSections,
  size: number,
): Dictionary {
  check(encoding === ENCODING.plain || encoding === ENCODING.plainDictionary, "a dictionary has a bad encoding");
  const { clear, copy } = kernelsOf(columnsModule, account.heap);
  const plain = decodeValues(account, leaf, ENCODING.plain, values, size);
  const column = allocateColumn(account, leaf.type, size + 1);
  const width = widthOf(leaf.type);
  copy(column.values, plain.values, size * width);
  clear(column.values + size * width, width);
  if (leaf.type.nullable) {
    clear(column.nulls, size);
    account.heap.u8[column.nulls + size] = 1;
  }
  return { size, column: keepingText(column, plain) };
}

/** A temporary of UInt32, or 0 for a column that has no such levels. */
export function decodeLevels(account: Account, bytes: Bytes, most: number, entries: number): number {
  return most && decodeRuns(account, bytes, 32 - Math.clz32(most), entries, most);
}

export function decodePage(
  account: Account,
  leaf: Leaf,
  sections: PageSections,
  entries: number,
  dictionary: Dictionary | undefined,
): Page {
  const { isOneRun, markNulls, spread } = kernelsOf(parquetModule, account.heap);
  const repetitions = decodeLevels(account, sections.repetitions, leaf.depth, entries);
  // Most writers make every column optional, even if it has no NULL.
  const { start, length } = sections.definitions;
  const isFull = leaf.depth === 0 && isOneRun(start, length, leaf.defined, entries);
  const definitions = isFull ? 0 : decodeLevels(account, sections.definitions, leaf.defined, entries);
  const nulls = definitions && account.temporary(entries);
  const count = entries - (definitions && markNulls(nulls, definitions, entries, leaf.defined));
  const levels = { entries, repetitions, definitions: repetitions && definitions };
  const { encoding, values } = sections;

  if (count > 0 && isDictionaryEncoding(encoding)) {
    check(dictionary, "a page refers to a dictionary that is missing");
    const dense = decodeRuns(account, after(values, 1), account.heap.u8[values.start]!, count, dictionary.size - 1);
    if (count === entries)
      return { ...levels, dictionary, indexes: dense, column: { ...dictionary.column, nulls: NO_NULLS } };
    const [indexes, nullIndex] = [account.temporary(4 * entries), account.temporary(4)];
    account.heap.u32[nullIndex >>> 2] = dictionary.size;
    spread(indexes, dense, 4, nulls, entries, nullIndex);
    return { ...levels, dictionary, indexes, column: dictionary.column };
  }

  const dense = decodeValues(account, leaf, encoding, values, count);
  if (count === entries) return { ...levels, dictionary: undefined, indexes: 0, column: dense };
  const column = keepingText(allocateColumn(account, leaf.type, entries, false), dense);
  spread(column.values, dense.values, widthOf(leaf.type), nulls, entries, ZERO);
  const masked = leaf.type.nullable ? withOwners({ ...column, nulls }, [nulls]) : column;
  return { ...levels, dictionary: undefined, indexes: 0, column: masked };
}

/** The values of `count` entries from `first` on, or of those among them that are selected. */
export function valuesOf(
  account: Account,
  { column, dictionary, indexes }: Page,
  first: number,
  count: number,
  selection?: Selection,
): Column {
  if (!dictionary) {
    const slice = sliceColumn(column, first);
    return selection ? gatherColumn(account, slice, selection.indexes, selection.count) : slice;
  }
  const rows = selection?.count ?? count;
  const block = selection ? account.temporary(4 * rows) : indexes;
  const codes = selection ? block : indexes + 4 * first;
  if (selection) kernelsOf(columnsModule, account.heap).gather(codes, indexes + 4 * first, 4, selection.indexes, rows);
  const values = gatherColumn(account, column, codes, rows);
  const size = column.nulls === NO_NULLS ? dictionary.size : dictionary.size + 1;
  // Numbers are as quick to hash and compare as their codes.
  return isView(column.type) && areCodesUseful(size, rows) ? withCodes(values, codes, size, block) : values;
}

function keepingText(column: Column, source: Column): Column {
  return isView(column.type) ? withOwners(column, source.owners) : column;
}
