import { buildColumn, type Column, type Scalar, scalarReader } from "@millrace/chunk/internal";
import type { ColumnsContext, ValuesOverload } from "../scalar/definition.js";

/** A column, or the one value of a constant. */
export type LiftedArgument = Column | { readonly value: Scalar };

/** Applies a definition over values to each row that counts. */
export function applyToRows(
  overload: ValuesOverload,
  { account, rows, skipped }: ColumnsContext,
  args: readonly LiftedArgument[],
): Column {
  const { heap } = account;
  const readers = args.map((arg) => ("value" in arg ? () => arg.value : scalarReader(heap, arg)));
  const values: Scalar[] = [];
  return buildColumn(account, overload.type, rows, (row) => {
    if (heap.u8[skipped + row]) return null;
    for (let i = 0; i < readers.length; i++) values[i] = readers[i]!(row);
    return overload.values(values);
  });
}
