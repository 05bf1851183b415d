import { buildColumn, Chunk, dataType, type RowSet, writeString } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import type { Spelling } from "./spelling.js";
import { borrowString } from "./text-chunk.js";
import { writeRows } from "./write-rows.js";

export interface DocumentShape {
  readonly row: Spelling;
  /** What stands between two rows, in ASCII. */
  readonly separator: string;
  /** What stands after the last row, in pieces with the number of rows between them. */
  readonly ending: readonly string[];
}

/** Writes one stream's rows as a whole that has separators and an end. It counts them in a field, so it must be pinned. */
export class DocumentWriter extends Processor<DocumentShape> {
  static readonly kind = "DocumentWriter";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.output.header);
  private rowsWritten = 0;
  private hasEnded = false;

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!result.isEmpty) output.push(result.take());
    if (this.hasEnded) return this.finish();
    if (input.isFinished()) return output.canPush() ? "Ready" : "PortFull";
    if (!output.canPush()) return "PortFull";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    const payload = input.pullData(true);
    if (payload.isFailure) {
      output.push(payload);
      return this.finish();
    }
    this.pulled.put(payload);
    return "Ready";
  }

  override work(): void {
    this.hasEnded = this.pulled.isEmpty;
    const text = this.hasEnded ? this.writeEnding() : this.writeChunk(this.pulled.peek());
    this.result.put(Chunk.create(this.account, this.output.header, text));
    this.pulled.clear();
  }

  private writeChunk(chunk: Chunk): RowSet {
    const { heap } = this.account;
    const { row, separator } = this.options;
    const parts = row.parts!.map((part, i) => (i === 0 ? { ...part, lead: separator + part.lead } : part));
    const text = writeRows(this.account, chunk, { ...row, parts }, () => this.isCancelled);
    if (this.rowsWritten === 0 && text.rows > 0) {
      // The first row loses its separator. Its page is the first block after that of the views.
      const { values, owners } = text.columns[0]!;
      const page = borrowString(heap, values).toString("latin1", separator.length);
      writeString(heap, values, page, "latin1", { allocate: () => owners[1]! });
    }
    this.rowsWritten += chunk.rows;
    return text;
  }

  private writeEnding(): RowSet {
    const text = this.options.ending.join(String(this.rowsWritten));
    return { rows: 1, columns: [buildColumn(this.account, dataType("String"), 1, () => text)] };
  }
}
