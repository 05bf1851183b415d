import { type Account, type Column, dataType, NO_NULLS, VIEW_BYTES } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { linesModule } from "../generated/lines.js";
import { COMPLETE, UNFINISHED_ROW } from "../input/outcomes.js";
import type { IndexedText, RangeIndex } from "../input/range-reader.js";

const LF = 0x0a;

// An index is these words, and then a string view of each line.
const TEXT = 0;
const ROWS = 1;
const END = 2;
const OUTCOME = 3;
const HEADER_BYTES = 64;

export const LINE_TYPE = dataType("String");

export class LineIndex implements RangeIndex {
  /** The lines that start from `start` to `text.lastStart`, as a temporary. */
  static create(account: Account, text: IndexedText, start: number): LineIndex {
    const { u8, u32 } = account.heap;
    const { countLines, viewLines } = kernelsOf(linesModule, account.heap);
    const bytes = u8.subarray(text.address, text.address + text.length);
    const lastBreak = bytes.indexOf(LF, text.lastStart);
    const isWhole = start > text.lastStart || lastBreak >= 0 || text.isFinal;
    let end = lastBreak >= 0 ? lastBreak + 1 : text.isFinal ? text.length : bytes.lastIndexOf(LF) + 1;
    if (start > text.lastStart || start > end) end = start;

    const rows = countLines(text.address + start, text.address + end);
    const address = account.temporary(HEADER_BYTES + VIEW_BYTES * rows);
    viewLines(text.address + start, text.address + end, address + HEADER_BYTES);
    const words = address >>> 2;
    u32[words + TEXT] = text.address;
    u32[words + ROWS] = rows;
    u32[words + END] = end;
    u32[words + OUTCOME] = isWhole ? COMPLETE : UNFINISHED_ROW;
    account.retain(text.address);
    account.keep(address, address + 4 * TEXT, 1);
    return new LineIndex(account, address);
  }

  /** Where the line after the range's first line break starts. */
  static firstStart(account: Account, { address, lastStart }: IndexedText): number | undefined {
    const lineBreak = account.heap.u8.subarray(address, address + lastStart).indexOf(LF);
    return lineBreak < 0 ? undefined : lineBreak + 1;
  }

  private readonly words: Int32Array;

  constructor(
    account: Account,
    readonly address: number,
  ) {
    this.words = account.heap.i32.subarray(address >>> 2);
  }

  get rows(): number {
    return this.words[ROWS]!;
  }

  get end(): number {
    return this.words[END]!;
  }

  get outcome(): number {
    return this.words[OUTCOME]!;
  }

  set outcome(outcome: number) {
    this.words[OUTCOME] = outcome;
  }

  linesFrom(first: number): Column {
    const values = this.address + HEADER_BYTES + VIEW_BYTES * first;
    return { type: LINE_TYPE, values, nulls: NO_NULLS, owners: [this.address] };
  }
}
