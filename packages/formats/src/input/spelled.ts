// Text formats read a FixedString, a UUID, an IPv4 or an Enum as a String first.
import type { DataType } from "@millrace/chunk";
import { type Account, buildColumn, type Column, dataType, scalarReader, spellingOf } from "@millrace/chunk/internal";

/** The type to read first. It keeps NULLs, which become the default where the type has none. */
export const SPELLED_TEXT: DataType = dataType("String", true);

/** The values that some strings spell, or else the number of the first row that spells none. */
export function readSpelled(account: Account, texts: Column, rows: number, type: DataType): Column | number {
  const { parse } = spellingOf(type)!;
  const read = scalarReader(account.heap, texts);
  let badRow: number | undefined;
  const column = buildColumn(account, type, rows, (row) => {
    const text = read(row);
    const value = text === null ? null : parse(String(text));
    if (value === undefined) badRow ??= row;
    return value ?? null;
  });
  return badRow ?? column;
}
