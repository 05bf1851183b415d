import type { Header } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  type Column,
  type RowSet,
  StringArena,
  VIEW_BYTES,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";
import { sortingModule } from "../generated/sorting.js";
import { COLUMN_NULLS, COLUMN_VALUES, NODE_BYTES, PICK_BYTES } from "./layout.js";
import { type SortKey, writeOrder } from "./order.js";
import { columnEntry } from "./run.js";

export interface MergeStep {
  readonly header: Header;
  readonly keys: readonly SortKey[];
  /** One or more runs from `createRun`, each with rows left. */
  readonly runs: ArrayLike<number>;
  /** At least 1. */
  readonly maxRows: number;
  /** Whether to stop when a run ends, because its stream may have more that comes before the other runs' rows. */
  readonly stopsAtFirstEnd: boolean;
}

/** Takes the next rows in order out of sorted runs. They are temporaries with their own strings, so keep no run alive. */
export function mergeRuns(account: Account, { header, keys, runs, maxRows, stopsAtFirstEnd }: MergeStep): RowSet {
  const { heap } = account;
  const kernels = kernelsOf(sortingModule, heap);
  const order = writeOrder(account, header, keys);
  const list = account.temporary(4 * runs.length);
  heap.u32.set(runs, list >>> 2);
  const tree = account.temporary(runs.length * NODE_BYTES);
  const picks = account.temporary(maxRows * PICK_BYTES);
  const rows = kernels.mergeRuns(order, list, runs.length, picks, maxRows, Number(stopsAtFirstEnd), tree);

  const columns = header.map(({ type }, position): Column => {
    const column = allocateColumn(account, type, rows);
    kernels.gatherPicks(column.values, columnEntry(position) + COLUMN_VALUES, widthOf(type), picks, rows);
    if (type.nullable) kernels.gatherPicks(column.nulls, columnEntry(position) + COLUMN_NULLS, 1, picks, rows);
    if (type.kind !== "String") return column;
    const arena = StringArena.temporary(account);
    kernelsOf(columnsModule, heap).ownStrings(column.values, VIEW_BYTES, rows, arena.address);
    return withOwners(column, arena.owners());
  });
  return { rows, columns };
}
