import { isUtf8 } from "node:buffer";
import type { MillraceError } from "@millrace/chunk";
import { type Account, buildColumn, type Column, defaultScalar, type RowSet } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { csvModule } from "../generated/csv.js";
import { TextReader } from "../input/text-file.js";
import { type CsvColumn, type CsvFile, MAX_ROW_BYTES } from "./csv-file.js";
import { encodingFault, type Fault, faultError, ROW_TOO_LONG, structureFault, valueFault } from "./faults.js";
import { COMPLETE, UNFINISHED_ROW } from "./layout.js";
import { BROKEN, UNKNOWN } from "./range-chain.js";
import { RowIndex } from "./row-index.js";

/** How much is read past a range at first, for the end of its last row, and how fast that grows. */
const FIRST_TAIL_BYTES = 2048;
const TAIL_GROWTH = 4;

export interface RangeOptions {
  readonly file: CsvFile;
  /** The columns to convert. */
  readonly columns: readonly number[];
  /** Even, so that no unit of UTF-16 is cut. */
  readonly rangeBytes: number;
}

/** A range owns the rows that follow a line break in it. Starts are in bytes of UTF-8 from a range's own beginning. */
export interface IndexedRange {
  /** A temporary. There is none where no start could be guessed. */
  readonly index?: RowIndex;
  readonly start: number;
  readonly nextStart: number;
}

export function rangeCount({ file, rangeBytes }: RangeOptions): number {
  return Math.ceil((file.end - file.start) / rangeBytes);
}

/** Reads, indexes and converts any range of a file. No call depends on an earlier one. */
export class RangeReader {
  private readonly text: TextReader;
  private readonly wanted: readonly CsvColumn[];
  private readonly checksEncoding: boolean;
  /** Grows in a file of long rows, so that its ranges are not all read twice. */
  private usualTailBytes = FIRST_TAIL_BYTES;

  constructor(
    private readonly account: Account,
    private readonly options: RangeOptions,
    private readonly isCancelled: () => boolean,
  ) {
    const { file, columns } = options;
    this.text = new TextReader(account, file);
    this.wanted = columns.map((column) => file.columns[column]!);
    this.checksEncoding = file.isEncodingGuessed && this.wanted.some(({ type }) => type.kind === "String");
  }

  bytesIn(range: number): number {
    return this.offsetOf(range + 1) - this.offsetOf(range);
  }

  /** Finds the range's rows from `knownStart` or, if that is UNKNOWN, from a guess. */
  index(range: number, knownStart: number): IndexedRange {
    const { account, options } = this;
    const { file } = options;
    const to = this.offsetOf(range + 1);
    for (let tailBytes = this.usualTailBytes; ; tailBytes = Math.min(tailBytes * TAIL_GROWTH, MAX_ROW_BYTES)) {
      if (tailBytes < options.rangeBytes) this.usualTailBytes = tailBytes;
      const { address, length, ownLength } = this.text.read(this.offsetOf(range), to, tailBytes);
      const isFinal = to + tailBytes >= file.end;
      const text = { address, length, lastStart: ownLength, isFinal };
      const index = RowIndex.create(account, text, file.dialect, file.fieldCount);
      const start = knownStart === UNKNOWN ? index.guessStart() : knownStart;
      if (start === undefined) return { start: UNKNOWN, nextStart: UNKNOWN };

      const outcome = index.build(start);
      if (outcome === COMPLETE) return { index, start, nextStart: Math.max(0, index.rowStart(index.rows) - ownLength) };
      if (outcome !== UNFINISHED_ROW || isFinal) return { index, start, nextStart: BROKEN };
      // A wrong guess can take a closing quote for an opening one, and must not follow that to the end of the file.
      const isFarEnough = knownStart === UNKNOWN && tailBytes >= options.rangeBytes;
      if (isFarEnough || this.isCancelled()) return { start: UNKNOWN, nextStart: UNKNOWN };
      if (tailBytes === MAX_ROW_BYTES) {
        index.outcome = ROW_TOO_LONG;
        return { index, start, nextStart: BROKEN };
      }
    }
  }

  /** The wanted columns of some indexed rows, or the first fault in them. */
  convert(index: RowIndex, first: number, rows: number): RowSet | Fault {
    let fault: Fault | undefined;
    // After a fault, only an earlier one is of interest.
    let end = first + rows;
    const isText = (from: number, to: number): boolean => isUtf8(index.bytes(index.rowStart(from), index.rowStart(to)));
    if (this.checksEncoding && !isText(first, end)) {
      for (end = first; isText(end, end + 1); ) end++;
      fault = encodingFault(index.rowStart(end));
    }

    const converted = new Map<CsvColumn, Column>();
    for (const column of this.wanted) {
      const { field, type } = column;
      if (converted.has(column)) continue;
      if (field === undefined) {
        const value = defaultScalar(type);
        converted.set(
          column,
          buildColumn(this.account, type, rows, () => value),
        );
        continue;
      }
      const result = index.convert(field, column, first, end - first);
      if (typeof result === "number") {
        const offset = index.fieldStart(result, field);
        fault = valueFault(this.options.file, column, offset, index.bytes(offset, index.fieldEnd(result, field)));
        end = result;
      } else {
        converted.set(column, result);
      }
    }
    return fault ?? { rows, columns: this.wanted.map((column) => converted.get(column)!) };
  }

  /** The error of the first faulty row before `range`, if there is one. It reads all of those ranges again. */
  firstErrorBefore(range: number): MillraceError | undefined {
    const { file } = this.options;
    let start = file.firstRow;
    for (let earlier = 0; earlier < range && !this.isCancelled(); earlier++) {
      const fault = this.account.scoped((): Fault | undefined => {
        const { index, nextStart } = this.index(earlier, start);
        if (!index) return undefined;
        start = nextStart;
        const result = this.convert(index, 0, index.rows);
        if ("problem" in result) return result;
        return index.outcome === COMPLETE ? undefined : structureFault(file, index);
      });
      if (fault) return this.errorOf(earlier, fault);
    }
    return undefined;
  }

  /** Lines are counted only here, from the start of the file, so that reading a sound file pays nothing for them. */
  errorOf(range: number, fault: Fault): MillraceError {
    const { countLineBreaks } = kernelsOf(csvModule, this.account.heap);
    let line = 1;
    let left = fault.offset;
    for (let at = 0; (at < range || left > 0) && at < rangeCount(this.options) && !this.isCancelled(); at++) {
      this.account.scoped(() => {
        const { address, ownLength } = this.text.read(this.offsetOf(at), this.offsetOf(at + 1), FIRST_TAIL_BYTES);
        const counted = at < range ? ownLength : Math.min(left, ownLength);
        line += countLineBreaks(address, address + counted);
        if (at >= range) left -= counted;
      });
    }
    return faultError(this.options.file.path, line, fault);
  }

  close(): void {
    this.text.close();
  }

  private offsetOf(range: number): number {
    const { file, rangeBytes } = this.options;
    return Math.min(file.start + range * rangeBytes, file.end);
  }
}
