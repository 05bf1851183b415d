// An aggregate over all frames as a GROUP BY, in which each frame is a group and a row is given once for each of its frames.
import { type Account, type Column, dataType, StringArena } from "@millrace/chunk/internal";
import { gatherRows } from "@millrace/kernels";
import type { AggregateCall } from "../../aggregate/aggregate-call.js";
import { Grouping } from "../../grouping/grouping.js";
import type { ExpressionHost } from "../../scalar/definition.js";
import type { WindowEvaluator } from "../definition.js";
import { overDistinctFrames, type Span } from "./distinct-frames.js";
import { compileRepeats } from "./repeats.js";

/** So many rows are added at a time, and the frames that are in hand together have about as many. */
const STEP_ROWS = 65_536;

export function compileReplay(account: Account, host: ExpressionHost, call: AggregateCall): WindowEvaluator {
  const { u32 } = account.heap;
  // With no key, every row would go to one entry. This one is never set.
  const grouping = new Grouping(account, host, [dataType("UInt8")], [call]);
  const { bytes } = grouping.layout;
  const findRepeats = call.isDistinct ? compileRepeats(account, call) : undefined;

  const resultsOf = (spans: readonly Span[], args: readonly Column[], repeats: Column | undefined): Column => {
    const arena = StringArena.temporary(account);
    const entries = account.releaseLater(account.allocateZeroed(spans.length * bytes));
    const [indexes, places] = [account.temporary(4 * STEP_ROWS), account.temporary(4 * STEP_ROWS)];
    let count = 0;
    const flush = (): void => {
      account.scoped(() =>
        grouping.update(places, count, [{ aggregate: 0, ...gatherRows(account, args, indexes, count) }], arena),
      );
      count = 0;
    };
    for (const [group, { start, end }] of spans.entries()) {
      for (let row = start; row < end; row++) {
        if (repeats && u32[(repeats.values >>> 2) + row]! > start) continue;
        u32[(indexes >>> 2) + count] = row;
        u32[(places >>> 2) + count] = entries + group * bytes;
        if (++count === STEP_ROWS) flush();
      }
    }
    flush();
    grouping.seal(entries, spans.length, arena);
    return grouping.extract(entries, spans.length, arena)[1]!;
  };

  return ({ rows, args, frames }) => {
    const repeats = findRepeats?.({ rows, columns: args });
    return overDistinctFrames(account, host, frames(), rows, (spans) => resultsOf(spans, args, repeats));
  };
}
