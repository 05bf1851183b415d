import type { Account, Column, RowSet } from "@millrace/chunk/internal";
import { SLOT_BYTES } from "@millrace/kernels";
import { type AggregateCall, aggregate } from "../../aggregate/aggregate-call.js";
import { RowLoop } from "../../compiler/row-loop.js";
import { EntryLayout } from "../../grouping/entry-layout.js";
import { emitLocate } from "../../grouping/loops.js";
import { POSITION } from "../definition.js";

/**
 * For a DISTINCT aggregate, gives each row the place just after the last one with the same operands, or 0. The row is
 * the first of its kind in exactly the frames that start there or later.
 */
export function compileRepeats(account: Account, { args, condition }: AggregateCall): (operands: RowSet) => Column {
  const types = [...args, ...(condition ? [condition] : [])].map(({ type }) => type);
  const layout = new EntryLayout(types, [aggregate("count", [])]);
  const { offset } = layout.states[0]!.fields[0]!;
  const locate = emitLocate(account, layout);
  const link = new RowLoop(account);
  link.routine.forRange(link.rows, (row) => {
    const entry = link.routine.let(link.argument(0).add(row.mul(4)).load("u32"));
    link.write({ type: POSITION, value: entry.load("u32", offset) }, row);
    link.routine.store("u32", entry, row.add(1), offset);
  });

  return ({ rows, columns }) => {
    const places = account.temporary(4 * rows);
    const slotCount = 2 ** (layout.directBits ?? Math.ceil(Math.log2(2 * rows)));
    const slots = account.releaseLater(account.allocateZeroed(slotCount * SLOT_BYTES));
    const entries = account.temporary(Math.min(rows, slotCount) * layout.bytes);
    locate.run({ rows, inputs: columns, numbers: [slots, slotCount - 1, entries, places] });
    return link.run({ rows, numbers: [places] }).outputs[0]!;
  };
}
