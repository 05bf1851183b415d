import { isUtf8 } from "node:buffer";
import { buildColumn, type Column, defaultScalar, type RowSet } from "@millrace/chunk/internal";
import type { Fault } from "../input/fault.js";
import { UNKNOWN } from "../input/range-chain.js";
import { type IndexedText, RangeReader, type Rows } from "../input/range-reader.js";
import type { CsvColumn, CsvFile } from "./csv-file.js";
import { encodingFault, structureFault, valueFault } from "./faults.js";
import { RowIndex } from "./row-index.js";

/** A range owns the rows that follow a line break in it. */
export class CsvReader extends RangeReader<CsvFile, RowIndex> {
  private readonly wanted = this.options.columns.map((column) => this.options.file.columns[column]!);
  private readonly checksEncoding =
    this.options.file.isEncodingGuessed && this.wanted.some(({ type }) => type.kind === "String");

  protected findRows(text: IndexedText, knownStart: number): Rows<RowIndex> | undefined {
    const { dialect, fieldCount } = this.options.file;
    const index = RowIndex.create(this.account, text, dialect, fieldCount);
    const start = knownStart === UNKNOWN ? index.guessStart() : knownStart;
    if (start === undefined) return undefined;
    index.build(start);
    return { index, start };
  }

  indexAt(address: number): RowIndex {
    return new RowIndex(this.account, address);
  }

  structureFault(index: RowIndex): Fault {
    return structureFault(this.options.file, index);
  }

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
}
