import { MillraceError } from "@millrace/chunk";
import { buildColumn, type Column, type Scalar, scalarReader } from "@millrace/chunk/internal";
import type { ColumnsContext, ValuesOverload } from "../scalar/definition.js";

const ROWS_BETWEEN_POLLS = 16;

/** A column, or the one value of a constant. */
export type LiftedArgument = Column | { readonly value: Scalar };

/** Applies a definition over values to each row that counts. */
export function applyToRows(
  overload: ValuesOverload,
  { account, rows, skipped, host }: ColumnsContext,
  args: readonly LiftedArgument[],
): Column {
  const { heap } = account;
  const readers = args.map((arg) => ("value" in arg ? () => arg.value : scalarReader(heap, arg)));
  const values: Scalar[] = [];
  return buildColumn(account, overload.type, rows, (row) => {
    // A whole chunk of these may take a second, which is too long to wait for a cancel.
    if (row % ROWS_BETWEEN_POLLS === 0 && host.isCancelled())
      throw new MillraceError("QUERY_WAS_CANCELLED", "The query was cancelled");
    if (heap.u8[skipped + row]) return null;
    for (let i = 0; i < readers.length; i++) values[i] = readers[i]!(row);
    return overload.values(values);
  });
}
