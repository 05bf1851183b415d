// Text formats read a FixedString, a UUID, an IPv4 or an Enum as a String first.
import type { DataType } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  buildColumn,
  type Column,
  dataType,
  isEnum,
  NO_NULLS,
  StringArena,
  VIEW_BYTES,
  VIEW_LENGTH,
  widthOf,
  withNullable,
  withOwners,
} from "@millrace/chunk/internal";
import { kernelsOf, spelledModule, temporaryEnumTable } from "@millrace/kernels/internal";

/** The type to read first. It keeps NULLs, which become the default where the type has none. */
export const SPELLED_TEXT: DataType = dataType("String", true);

/** The values that some strings spell, or else the number of the first row that spells none. */
export function readSpelled(account: Account, texts: Column, rows: number, type: DataType): Column | number {
  const { u8 } = account.heap;
  const width = widthOf(type);
  const arena = StringArena.temporary(account);
  const parse = parserOf(account, type, arena);
  const { values, owners } = allocateColumn(account, type, rows, false);
  const fallback = buildColumn(account, withNullable(type, false), 1, () => null);
  for (let row = 0; row < rows; row++) {
    const target = values + row * width;
    if (texts.nulls !== NO_NULLS && u8[texts.nulls + row])
      u8.copyWithin(target, fallback.values, fallback.values + width);
    else if (!parse(target, texts.values + row * VIEW_BYTES)) return row;
  }
  const column = { type, values, nulls: type.nullable ? texts.nulls : NO_NULLS, owners };
  const borrows = type.nullable || type.kind === "FixedString";
  return borrows ? withOwners(column, [...texts.owners, ...fallback.owners, ...arena.owners()]) : column;
}

/** The parser may spoil the next row's value. */
function parserOf(account: Account, type: DataType, arena: StringArena): (target: number, text: number) => unknown {
  const { heap } = account;
  const kernels = kernelsOf(spelledModule, heap);
  if (isEnum(type)) {
    const table = temporaryEnumTable(account, type.entries);
    return (target, text) => kernels.enumFromString(target, text, table);
  }
  if (type.kind !== "FixedString") return type.kind === "UUID" ? kernels.uuidFromString : kernels.ipv4FromString;
  return (target, text) => {
    kernels.resize(target, text, type.length, arena.address);
    return heap.u32[(text + VIEW_LENGTH) >>> 2]! <= type.length;
  };
}
