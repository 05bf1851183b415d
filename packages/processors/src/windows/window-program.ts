import type { Header } from "@millrace/chunk";
import type { Account, Column, RowSet } from "@millrace/chunk/internal";
import { type Carry, compileFrames, compileWindowCall, type ExpressionHost } from "@millrace/functions/internal";
import { type RowRanges, tieFinder } from "@millrace/kernels/internal";
import type { WindowOptions } from "./options.js";

/** For rows that are in order, gives what computes each of a window's columns, into temporaries. */
export type WindowProgram = (sorted: RowSet) => (position: number, carry?: Carry) => Column;

export function compileWindow(
  account: Account,
  host: ExpressionHost,
  header: Header,
  options: WindowOptions,
): WindowProgram {
  const { keys, partitionKeyCount } = options;
  const orderKey = keys[partitionKeyCount];
  const rangeKey = orderKey && { type: header[orderKey.column]!.type, descending: orderKey.descending };
  const compiled = options.columns.map((column) => ({
    ...column,
    evaluate: compileWindowCall(account, host, column.call),
    findFrames: compileFrames(account, column.call.frame, rangeKey),
  }));

  return (sorted) => {
    const { rows, columns } = sorted;
    let found: ReturnType<typeof tieFinder> | undefined;
    const tiesOn = (keyCount: number): RowRanges => {
      found ??= tieFinder(account, sorted, keys);
      return found(keyCount);
    };
    const partitions = (): RowRanges => tiesOn(partitionKeyCount);
    return (position, carry) => {
      const { inputs, orderKeyCount, evaluate, findFrames } = compiled[position]!;
      const peers = (): RowRanges => tiesOn(partitionKeyCount + orderKeyCount);
      const frames = (): RowRanges =>
        findFrames({ rows, partitions, peers, key: orderKey && columns[orderKey.column] });
      return evaluate({ rows, args: inputs.map((input) => columns[input]!), carry, partitions, peers, frames });
    };
  };
}
