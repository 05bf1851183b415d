import type { Heap } from "@millrace/chunk/internal";
import { storedHeader, type Table, type TableDefinition } from "@millrace/planner/internal";
import { HeapPart, scanHeapParts } from "../memory/heap-part.js";
import { filePartsOf } from "../merge-tree/file-part.js";
import { MergeTreeTable } from "../merge-tree/merge-tree-table.js";
import { declaredColumns } from "./declared-columns.js";
import type { Part } from "./part.js";

/** Parts of a table, as the planner sees them. They must be held while it is read. */
export async function storedTable(
  heap: Heap,
  definition: TableDefinition,
  parts: readonly Part[],
  fullName?: string,
): Promise<Table> {
  if (definition.engine === "MergeTree") return MergeTreeTable.open(heap, definition, filePartsOf(parts), fullName);
  const inHeap = parts.filter((part) => part instanceof HeapPart);
  return {
    stepName: "ReadFromMemoryStorage",
    ...declaredColumns(definition),
    ...scanHeapParts(heap, storedHeader(definition.columns), inHeap),
  };
}
