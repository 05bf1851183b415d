import { MillraceError } from "@millrace/chunk";
import { type RowSet, sameType } from "@millrace/chunk/internal";
import type { Fault } from "../input/fault.js";
import type { InputFormat } from "../input/input-format.js";
import { UNKNOWN } from "../input/range-chain.js";
import { type IndexedText, MAX_ROW_BYTES, RangeReader, type Rows, type TextTable } from "../input/range-reader.js";
import { RANGE_BYTES, RangeSource, readRanges } from "../input/range-source.js";
import { openPlainText } from "../input/sampling.js";
import { LINE_TYPE, LineIndex } from "./line-index.js";

export const linesFormat: InputFormat = {
  names: ["LineAsString"],
  extensions: [],
  recognises: () => false,
  async open(path, options) {
    const { structure: header = [{ name: "line", type: LINE_TYPE }] } = options;
    if (header.length !== 1 || !sameType(header[0]!.type, LINE_TYPE)) {
      throw new MillraceError("INCORRECT_QUERY", "LineAsString reads exactly one column, of type String");
    }
    const file = await openPlainText(path, header, options);
    return { header, maxRows: file.end, read: (request) => readRanges(LineSource, file, request, RANGE_BYTES) };
  },
};

/** A range owns the lines that follow a line break in it. */
class LineReader extends RangeReader<TextTable, LineIndex> {
  protected findRows(text: IndexedText, knownStart: number): Rows<LineIndex> | undefined {
    const start = knownStart === UNKNOWN ? LineIndex.firstStart(this.account, text) : knownStart;
    return start === undefined ? undefined : { index: LineIndex.create(this.account, text, start), start };
  }

  indexAt(address: number): LineIndex {
    return new LineIndex(this.account, address);
  }

  convert(index: LineIndex, first: number, rows: number): RowSet {
    return { rows, columns: this.options.columns.map(() => index.linesFrom(first)) };
  }

  structureFault({ end }: LineIndex): Fault {
    const problem = `a line is longer than the limit of ${MAX_ROW_BYTES / 2 ** 20} MiB`;
    return { code: "TOO_LARGE_STRING_SIZE", offset: end, problem };
  }
}

export class LineSource extends RangeSource<TextTable> {
  static readonly kind = "LineSource";
  protected readonly reader: RangeReader<TextTable, LineIndex> = new LineReader(
    this.account,
    this.options,
    () => this.isCancelled,
  );
}
