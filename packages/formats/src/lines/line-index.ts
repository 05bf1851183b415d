// The entry of a line is a string view of it.
import { type Account, type Column, dataType, NO_NULLS, VIEW_BYTES } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels/internal";
import { linesModule } from "../generated/lines.js";
import { COMPLETE, UNFINISHED_ROW } from "../input/outcomes.js";
import { PlainIndex } from "../input/plain-index.js";
import type { IndexedText } from "../input/range-reader.js";

const LF = 0x0a;

export const LINE_TYPE = dataType("String");

/** The lines that start from `start` to `text.lastStart`, as a temporary. */
export function indexLines(account: Account, text: IndexedText, start: number): PlainIndex {
  const { countLines, viewLines } = kernelsOf(linesModule, account.heap);
  const bytes = account.heap.u8.subarray(text.address, text.address + text.length);
  const lastBreak = bytes.indexOf(LF, text.lastStart);
  const isWhole = start > text.lastStart || lastBreak >= 0 || text.isFinal;
  let end = lastBreak >= 0 ? lastBreak + 1 : text.isFinal ? text.length : bytes.lastIndexOf(LF) + 1;
  if (start > text.lastStart || start > end) end = start;

  const rows = countLines(text.address + start, text.address + end);
  const index = PlainIndex.create(
    account,
    text.address,
    { rows, end, outcome: isWhole ? COMPLETE : UNFINISHED_ROW },
    VIEW_BYTES,
  );
  viewLines(text.address + start, text.address + end, index.entries);
  return index;
}

/** Where the line after the range's first line break starts. */
export function firstLineStart(account: Account, { address, lastStart }: IndexedText): number | undefined {
  const lineBreak = account.heap.u8.subarray(address, address + lastStart).indexOf(LF);
  return lineBreak < 0 ? undefined : lineBreak + 1;
}

export function linesFrom({ address, entries }: PlainIndex, first: number): Column {
  return { type: LINE_TYPE, values: entries + VIEW_BYTES * first, nulls: NO_NULLS, owners: [address] };
}
