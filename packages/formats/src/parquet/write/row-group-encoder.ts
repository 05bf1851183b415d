import { serialize } from "node:v8";
import { Chunk, isNested, type RowSet, sliceRows } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import { concatRows, dataBytes } from "@millrace/kernels";
import type { Compression } from "../../codecs/compress.js";
import { rowOfPieces } from "../../output/text-chunk.js";
import { type ColumnChunk, encodeColumnChunk, type Steps } from "./column-chunk.js";
import type { RowGroupSummary } from "./footer.js";
import { schemaOf } from "./schema.js";

/** About how much a page holds before compression. One call encodes one page, and gzip is slow. */
const PAGE_BYTES: Readonly<Record<Compression, number>> = { none: 1 << 20, snappy: 1 << 20, gzip: 1 << 17 };
/** A smaller chunk would make a poor page, and may keep alive buffers far larger than itself. */
const MIN_HELD_ROWS = 2048;

/**
 * Collects a row group and encodes it. It then gives a chunk with the group's summary, and chunks of the file's bytes,
 * as one range of the order. It keeps its place in a generator, so it must be pinned.
 */
export class RowGroupEncoder extends Processor<{ readonly compression: Compression }> {
  static readonly kind = "RowGroupEncoder";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly leaves = schemaOf(this.input.header).leaves;
  private readonly hasNested = this.input.header.some(({ type }) => isNested(type));
  private readonly pulled = this.state.payload(this.input.header);
  private readonly held: Chunk[] = [];
  private readonly encoded: Chunk[] = [];
  private range = 0;
  private steps: Steps<void> | undefined;

  prepare(): Status {
    const { input, output, encoded } = this;
    if (this.steps) return "Ready";
    if (output.isFinished()) {
      for (const chunk of [...this.held.splice(0), ...encoded.splice(0)]) chunk.release();
      return this.finish();
    }
    if (encoded.length > 0 && output.canPush()) output.push(encoded.shift()!);
    if (encoded.length > 0) return "PortFull";
    if (input.isFinished()) return this.held.length > 0 ? "Ready" : this.finish();
    // It reads ahead of need: its group is wanted only after those of the other encoders.
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.pulled.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    if (this.pulled.isEmpty) {
      this.steps ??= this.encode();
      if (this.steps.next().done) this.steps = undefined;
      return;
    }
    const chunk = this.pulled.peek();
    const { range, last } = chunk.sequence!;
    this.hold(chunk);
    this.pulled.clear();
    this.range = range;
    if (last) this.steps = this.encode();
  }

  /** Copying joins small chunks, and packs lists as `shred` needs them. */
  private hold(chunk: Chunk): void {
    const { account, held } = this;
    const isSmall = ({ rows }: Chunk): boolean => rows < MIN_HELD_ROWS;
    if (!isSmall(chunk) && !this.hasNested) {
      held.push(chunk.retain());
      return;
    }
    const earlier = isSmall(chunk) && held.slice(-1).some(isSmall) ? held.splice(-1) : [];
    held.push(Chunk.create(account, chunk.header, concatRows(account, [...earlier, chunk])));
    earlier[0]?.release();
  }

  private *encode(): Steps<void> {
    const { account, held, range } = this;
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
      const sequence = { range, index, last: index === parts.length - 1 };
      this.encoded.push(Chunk.create(account, this.output.header, rowOfPieces(account, part), sequence));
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
