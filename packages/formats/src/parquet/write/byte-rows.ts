import {
  type Account,
  allocateColumn,
  dataType,
  type RowSet,
  StringArena,
  VIEW_ADDRESS,
  VIEW_BYTES,
  VIEW_LENGTH,
  VIEW_PREFIX,
  withOwners,
} from "@millrace/chunk/internal";

/** One temporary row of formatted output, which holds `parts` end to end. They must be too long for a view. */
export function rowOfBytes(account: Account, parts: readonly Uint8Array[]): RowSet {
  const { u8, u32 } = account.heap;
  const arena = StringArena.temporary(account);
  const start = arena.allocate(parts.reduce((sum, part) => sum + part.length, 0));
  let end = start;
  for (const part of parts) {
    u8.set(part, end);
    end += part.length;
  }
  const column = allocateColumn(account, dataType("String"), 1);
  u8.copyWithin(column.values + VIEW_PREFIX, start, start + VIEW_BYTES - VIEW_PREFIX);
  u32[(column.values + VIEW_LENGTH) >>> 2] = end - start;
  u32[(column.values + VIEW_ADDRESS) >>> 2] = start;
  return { rows: 1, columns: [withOwners(column, arena.owners())] };
}
