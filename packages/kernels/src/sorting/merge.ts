import type { Header } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  Chunk,
  type Column,
  isNested,
  isView,
  type RowSet,
  StringArena,
  sliceColumn,
  VIEW_BYTES,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { concatColumn } from "../columns/concat.js";
import { gatherColumn } from "../columns/gather.js";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";
import { sortingModule } from "../generated/sorting.js";
import { COLUMN_NULLS, COLUMN_VALUES, NODE_BYTES, PICK_BYTES, PICK_ROW, PICK_RUN, RUN_OWNER } from "./layout.js";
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
    if (isNested(type)) return gatherNested(account, header, position, picks, rows);
    const column = allocateColumn(account, type, rows);
    kernels.gatherPicks(column.values, columnEntry(position) + COLUMN_VALUES, widthOf(type), picks, rows);
    if (type.nullable) kernels.gatherPicks(column.nulls, columnEntry(position) + COLUMN_NULLS, 1, picks, rows);
    if (!isView(type)) return column;
    const arena = StringArena.temporary(account);
    kernelsOf(columnsModule, heap).ownStrings(column.values, VIEW_BYTES, rows, arena.address);
    return withOwners(column, arena.owners());
  });
  return { rows, columns };
}

/** The rows picked from one run follow each other in it, so join those stretches, and then put their rows in order. */
function gatherNested(account: Account, header: Header, position: number, picks: number, rows: number): Column {
  const { u32 } = account.heap;
  const field = (pick: number, offset: number): number => u32[(picks + pick * PICK_BYTES + offset) >>> 2]!;
  const stretches = new Map<number, { first: number; rows: number; start: number }>();
  for (let pick = 0; pick < rows; pick++) {
    const stretch = stretches.get(field(pick, PICK_RUN)) ?? { first: field(pick, PICK_ROW), rows: 0, start: 0 };
    stretch.rows++;
    stretches.set(field(pick, PICK_RUN), stretch);
  }
  let start = 0;
  const parts = [...stretches].map(([run, stretch]) => {
    stretch.start = start;
    start += stretch.rows;
    const { columns } = new Chunk(account, u32[(run + RUN_OWNER) >>> 2]!, header);
    return { rows: stretch.rows, column: sliceColumn(columns[position]!, stretch.first) };
  });
  const indexes = account.temporary(4 * rows);
  for (let pick = 0; pick < rows; pick++) u32[(indexes >>> 2) + pick] = stretches.get(field(pick, PICK_RUN))!.start++;
  return gatherColumn(account, concatColumn(account, parts), indexes, rows);
}
