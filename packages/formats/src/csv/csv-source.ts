import type { Pipe } from "@millrace/graph";
import type { ScanRequest } from "../input/input-format.js";
import { RangeSource, readRanges } from "../input/range-source.js";
import type { CsvFile } from "./csv-file.js";
import { CsvReader } from "./csv-reader.js";

export function readCsv(file: CsvFile, request: ScanRequest, rangeBytes?: number): Pipe {
  return readRanges(CsvSource, file, request, rangeBytes);
}

export class CsvSource extends RangeSource<CsvFile> {
  static readonly kind = "CsvSource";
  protected readonly reader = new CsvReader(this.account, this.options, () => this.isCancelled);
}
