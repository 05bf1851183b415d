import { type Account, type Column, codingOf, type RowSet, withCodes } from "@millrace/chunk/internal";
import { kernelsOf } from "../fixed-module.js";
import { columnsModule } from "../generated/columns.js";
import { areCodesUseful, gatherColumn, gatherRows } from "./gather.js";

/** One row for each combination of codes in some columns, in order of first appearance. It is made of temporaries. */
export class DistinctRows implements RowSet {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** For each of the input's rows, which of these it equals. */
  private readonly numbers: number;

  /** Gives nothing unless every column has codes, and they are few. */
  static of(account: Account, input: RowSet): DistinctRows | undefined {
    const codings = input.columns.map(codingOf);
    if (codings.length === 0 || !codings.every((coding) => coding !== undefined)) return undefined;
    const size = codings.reduce((product, coding) => product * coding.size, 1);
    if (!areCodesUseful(size, input.rows)) return undefined;
    let { codes } = codings[0]!;
    for (const next of codings.slice(1)) {
      const combined = account.temporary(4 * input.rows);
      kernelsOf(columnsModule, account.heap).combineCodes(combined, codes, next.codes, next.size, input.rows);
      codes = combined;
    }
    return new DistinctRows(account, input, codes, size);
  }

  private constructor(
    private readonly account: Account,
    private readonly input: RowSet,
    codes: number,
    size: number,
  ) {
    const { findFirstRows, gather } = kernelsOf(columnsModule, account.heap);
    const [firstRows, places] = [account.temporary(4 * size), account.temporary(4 * size)];
    this.rows = findFirstRows(firstRows, places, size, codes, input.rows);
    this.columns = gatherRows(account, input.columns, firstRows, this.rows).columns;
    this.numbers = account.temporary(4 * input.rows);
    gather(this.numbers, places, 4, codes, input.rows);
  }

  /** From a column over these rows to one over the input's. */
  expand(column: Column): Column {
    const expanded = gatherColumn(this.account, { ...column, coding: undefined }, this.numbers, this.input.rows);
    return expanded.children ? expanded : withCodes(expanded, this.numbers, this.rows, this.numbers);
  }

  /** The same for a list of UInt32. */
  expandWords(words: number): number {
    const { account, input } = this;
    const expanded = account.temporary(4 * input.rows);
    kernelsOf(columnsModule, account.heap).gather(expanded, words, 4, this.numbers, input.rows);
    return expanded;
  }
}
