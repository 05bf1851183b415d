import type { Header } from "@millrace/chunk";
import type { Account, Column, RowSet } from "@millrace/chunk/internal";
import { compileFrames, compileWindowCall, type ExpressionHost } from "@millrace/functions";
import { type RowRanges, tieFinder } from "@millrace/kernels";
import type { WindowOptions } from "./options.js";

/** Computes a window's columns for whole partitions that are in order, into temporaries. */
export type WindowProgram = (sorted: RowSet) => Column[];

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
    const tiesOn = tieFinder(account, sorted, keys);
    const partitions = (): RowRanges => tiesOn(partitionKeyCount);
    return compiled.map(({ inputs, orderKeyCount, evaluate, findFrames }) => {
      const peers = (): RowRanges => tiesOn(partitionKeyCount + orderKeyCount);
      const frames = (): RowRanges =>
        findFrames({ rows, partitions, peers, key: orderKey && columns[orderKey.column] });
      return evaluate({ rows, args: inputs.map((position) => columns[position]!), partitions, peers, frames });
    });
  };
}
