import type { Account } from "@millrace/chunk/internal";
import type { RangeIndex } from "./range-reader.js";

// An index is these words, and then an entry for each row.
const TEXT = 0;
const ROWS = 1;
const END = 2;
const OUTCOME = 3;
const HEADER_BYTES = 64;

/** The index of a format that needs only an entry of a fixed size for each row. */
export class PlainIndex implements RangeIndex {
  /** A temporary that keeps the text at `text` alive. The entries are left to the caller. */
  static create(
    account: Account,
    text: number,
    { rows, end, outcome }: Omit<RangeIndex, "address">,
    entryBytes: number,
  ): PlainIndex {
    const index = new PlainIndex(account, account.temporary(HEADER_BYTES + entryBytes * rows));
    index.words[TEXT] = text;
    index.words[ROWS] = rows;
    index.words[END] = end;
    index.outcome = outcome;
    account.retain(text);
    account.keep(index.address, index.address + 4 * TEXT, 1);
    return index;
  }

  readonly entries: number;
  private readonly words: Uint32Array;

  constructor(
    account: Account,
    readonly address: number,
  ) {
    this.entries = address + HEADER_BYTES;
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
}
