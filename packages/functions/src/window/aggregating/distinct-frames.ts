import { MillraceError } from "@millrace/chunk";
import { type Account, Chunk, type Column } from "@millrace/chunk/internal";
import { concatColumn, gatherColumn, type RowRanges } from "@millrace/kernels";
import type { ExpressionHost } from "../../scalar/definition.js";

/** The rows of one frame. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** The frames that are in hand together have about this many rows in all, which bounds their states. */
const GROUP_ROWS = 65_536;

/** Gives each row the result for its frame. `compute` is given every frame once, in order, a few at a time. */
export function overDistinctFrames(
  account: Account,
  host: ExpressionHost,
  { starts, ends }: RowRanges,
  rows: number,
  compute: (spans: readonly Span[]) => Column,
): Column {
  const { u32 } = account.heap;
  const frameOfRow = account.temporary(4 * rows);
  const parts: { column: Column; rows: number }[] = [];
  let spans: Span[] = [];
  let [frames, spannedRows] = [0, 0];
  const flush = (): void => {
    if (host.isCancelled()) throw new MillraceError("QUERY_WAS_CANCELLED", "The query was cancelled");
    const { length } = spans;
    // Only a copy of the results outlives the scope, and not the states that they point into.
    const chunk = account.scoped(() => {
      const column = concatColumn(account, [{ column: compute(spans), rows: length }]);
      return Chunk.create(account, [{ name: "result", type: column.type }], { rows: length, columns: [column] });
    });
    account.releaseLater(chunk.address);
    parts.push({ column: chunk.columns[0]!, rows: length });
    [spans, spannedRows] = [[], 0];
  };

  for (let row = 0; row < rows; row++) {
    const [start, end] = [u32[(starts.values >>> 2) + row]!, u32[(ends.values >>> 2) + row]!];
    const last = spans.at(-1);
    if (start !== last?.start || end !== last.end) {
      if (spannedRows >= GROUP_ROWS) flush();
      spans.push({ start, end });
      spannedRows += end - start + 1;
      frames++;
    }
    u32[(frameOfRow >>> 2) + row] = frames - 1;
  }
  flush();
  return gatherColumn(account, concatColumn(account, parts), frameOfRow, rows);
}
