// Rows such as (1,'a'),(2,'b'). Each is read as the literal of a tuple.
import { type DataType, MillraceError } from "@millrace/chunk";
import type { Account, RowSet } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { csvModule } from "../generated/csv.js";
import { excerpt, type Fault } from "../input/fault.js";
import { quoted } from "../input/file-errors.js";
import type { InputFormat } from "../input/input-format.js";
import { COMPLETE, ROW_TOO_LONG, UNFINISHED_ROW } from "../input/outcomes.js";
import { UNKNOWN } from "../input/range-chain.js";
import {
  type IndexedText,
  type RangeIndex,
  RangeReader,
  type Rows,
  rowTooLong,
  type TextTable,
} from "../input/range-reader.js";
import { RANGE_BYTES, RangeSource, readRanges } from "../input/range-source.js";
import { openPlainText } from "../input/sampling.js";
import { type Literal, readLiterals } from "./read-literals.js";

const OPEN_PAREN = 0x28;
const SEPARATORS = Buffer.from(" \t\r\n,;");
const NOT_A_ROW = 1;

// An index is these words, and then each row's start and end.
const TEXT = 0;
const ROWS = 1;
const END = 2;
const OUTCOME = 3;
const BOUNDS = 4;

export const valuesFormat: InputFormat = {
  names: ["Values"],
  extensions: [],
  recognises: () => false,
  async open(path, options) {
    const { structure: header } = options;
    if (!header) throw new MillraceError("CANNOT_EXTRACT_TABLE_STRUCTURE", "The format Values needs a structure");
    const file = await openPlainText(path, header, options);
    return { header, maxRows: file.end, read: (request) => readRanges(ValuesSource, file, request, RANGE_BYTES) };
  },
};

class ValuesIndex implements RangeIndex {
  static create(account: Account, { address: text, length, lastStart }: IndexedText, start: number): ValuesIndex {
    const { u8, u32 } = account.heap;
    const { skipLiteral } = kernelsOf(csvModule, account.heap);
    const bounds: number[] = [];
    let [at, outcome] = [text + start, COMPLETE];
    while (at < text + lastStart && outcome === COMPLETE) {
      const isRow = u8[at] === OPEN_PAREN;
      const end = isRow ? skipLiteral(at, text + length) >>> 0 : at + 1;
      if (isRow ? end === 0 : !SEPARATORS.includes(u8[at]!)) {
        outcome = isRow ? UNFINISHED_ROW : NOT_A_ROW;
      } else {
        if (isRow) bounds.push(at, end);
        at = end;
      }
    }
    const address = account.temporary(4 * (BOUNDS + bounds.length));
    u32.set([text, bounds.length / 2, at - text, outcome], address >>> 2);
    u32.set(bounds, (address >>> 2) + BOUNDS);
    account.retain(text);
    account.keep(address, address + 4 * TEXT, 1);
    return new ValuesIndex(account, address);
  }

  private readonly words: Uint32Array;

  constructor(
    account: Account,
    readonly address: number,
  ) {
    this.words = account.heap.u32.subarray(address >>> 2);
  }

  get text(): number {
    return this.words[TEXT]!;
  }

  get rows(): number {
    return this.words[ROWS]!;
  }

  get end(): number {
    return this.words[END]!;
  }

  get outcome(): number {
    return this.words[OUTCOME]! | 0;
  }

  set outcome(outcome: number) {
    this.words[OUTCOME] = outcome;
  }

  literalOf(row: number): Literal {
    return [this.words[BOUNDS + 2 * row]!, this.words[BOUNDS + 2 * row + 1]!];
  }
}

/** Nothing tells a row's bracket from one in a string, so ranges are indexed in turn, and only converted in parallel. */
class ValuesReader extends RangeReader<TextTable, ValuesIndex> {
  protected findRows(text: IndexedText, start: number): Rows<ValuesIndex> | undefined {
    return start === UNKNOWN ? undefined : { index: ValuesIndex.create(this.account, text, start), start };
  }

  indexAt(address: number): ValuesIndex {
    return new ValuesIndex(this.account, address);
  }

  convert(index: ValuesIndex, first: number, rows: number): RowSet | Fault {
    const { file, columns } = this.options;
    const row: DataType = { kind: "Tuple", nullable: false, elements: file.columns.map(({ type }) => type) };
    const literals = Array.from({ length: rows }, (_, i) => index.literalOf(first + i));
    const tuple = readLiterals(this.account, row, literals);
    if (typeof tuple !== "number") return { rows, columns: columns.map((position) => tuple.children![position]!) };
    const [start, end] = literals[tuple]!;
    const text = quoted(excerpt(this.account.heap.u8.subarray(start, end)));
    return {
      code: "CANNOT_PARSE_TEXT",
      offset: start - index.text,
      problem: `${text} is not a row of literals that fit the structure`,
    };
  }

  structureFault({ end, outcome }: ValuesIndex): Fault {
    if (outcome === ROW_TOO_LONG) return rowTooLong(end);
    const problem = outcome === NOT_A_ROW ? "a row must start with '('" : "the file ends in the middle of a row";
    return { code: "INCORRECT_DATA", offset: end, problem };
  }
}

export class ValuesSource extends RangeSource<TextTable> {
  static readonly kind = "ValuesSource";
  protected readonly reader: RangeReader<TextTable, ValuesIndex> = new ValuesReader(
    this.account,
    this.options,
    () => this.isCancelled,
  );
}
