import { type Heap, isView, type RowSet, widthOf } from "@millrace/chunk/internal";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";

const STRING_OFFSET_BYTES = 8;

/** The size of some rows as ClickHouse counts it for its settings: a string is its bytes and an offset. */
export function dataBytes(heap: Heap, { rows, columns }: RowSet): number {
  let bytes = 0;
  for (const { type, values, children } of columns) {
    if (type.kind === "Tuple") bytes += dataBytes(heap, { rows, columns: children! });
    // A list's elements count for their width alone.
    else if (children) bytes += kernelsOf(columnsModule, heap).countElements(values, rows) * widthOf(children[0]!.type);
    if (type.nullable) bytes += rows;
    if (!isView(type)) bytes += rows * widthOf(type);
    else bytes += rows * STRING_OFFSET_BYTES + kernelsOf(columnsModule, heap).sumLengths(values, rows);
  }
  return bytes;
}
