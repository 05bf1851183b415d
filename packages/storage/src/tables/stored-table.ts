import type { Heap } from "@millrace/chunk/internal";
import { columnsOfKind, headerOf, ordinaryColumns, storedHeader, type Table } from "@millrace/planner";
import { HeapPart, scanHeapParts } from "../memory/heap-part.js";
import type { Entry } from "./contents.js";

/** One version of a table, as the planner sees it. */
export function storedTable({ definition: { columns }, parts }: Entry, heap: Heap): Table {
  const inHeap = parts.filter((part) => part instanceof HeapPart);
  return {
    stepName: "ReadFromMemoryStorage",
    header: headerOf(ordinaryColumns(columns)),
    virtualColumns: headerOf(columnsOfKind(columns, "MATERIALIZED")),
    columns,
    ...scanHeapParts(heap, storedHeader(columns), inHeap),
  };
}
