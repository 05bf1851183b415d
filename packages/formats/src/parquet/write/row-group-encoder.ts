import { serialize } from "node:v8";
import { type Chunk, type RowSet, sliceRows } from "@millrace/chunk/internal";
import { dataBytes } from "@millrace/kernels";
import type { Compression } from "../../codecs/compress.js";
import { type ColumnChunk, encodeColumnChunk, type Steps } from "./column-chunk.js";
import type { RowGroupSummary } from "./footer.js";
import { GroupEncoder } from "./group-encoder.js";
import { schemaOf } from "./schema.js";

/** About how much a page holds before compression. One call encodes one page, and gzip is slow. */
const PAGE_BYTES: Readonly<Record<Compression, number>> = { none: 1 << 20, snappy: 1 << 20, gzip: 1 << 17 };

/** Gives a chunk with a row group's summary, and then chunks of the file's bytes. */
export class RowGroupEncoder extends GroupEncoder<{ readonly compression: Compression }> {
  static readonly kind = "RowGroupEncoder";
  private readonly leaves = schemaOf(this.input.header).leaves;

  protected *encode(held: Chunk[]): Steps<void> {
    const { account } = this;
    const columns: ColumnChunk[] = [];
    for (const leaf of this.leaves) {
      const slices = held.flatMap((chunk) => this.cutIntoPages(chunk, leaf.route[0]!));
      columns.push(yield* encodeColumnChunk(account, this.options, leaf, slices));
    }
    const rows = held.reduce((sum, chunk) => sum + chunk.rows, 0);
    for (const chunk of held.splice(0)) chunk.release();

    const summary: RowGroupSummary = { rows, columns: columns.map((column) => column.summary) };
    const parts = [[serialize(summary)], ...columns.map(({ pages }) => pages.map(({ bytes }) => bytes))];
    for (const [index, part] of parts.entries()) {
      this.emit(part, index === parts.length - 1);
      yield;
    }
  }

  /** Slices of one of the chunk's columns. */
  private cutIntoPages({ rows, columns }: Chunk, position: number): RowSet[] {
    const whole = { rows, columns: [columns[position]!] };
    const pageRows = Math.ceil(
      rows / Math.ceil(dataBytes(this.account.heap, whole) / PAGE_BYTES[this.options.compression]),
    );
    return Array.from({ length: Math.ceil(rows / pageRows) }, (_, page) =>
      sliceRows(whole, page * pageRows, Math.min(pageRows, rows - page * pageRows)),
    );
  }
}
