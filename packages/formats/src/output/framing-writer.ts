import { Chunk, type RowSet } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import { type Piece, rowOfPieces } from "./text-chunk.js";

/**
 * The one part of a format that must see all of its output: it passes on what the streams have written, and then adds
 * an ending. It keeps what it needs for that in fields, so it must be pinned.
 */
export abstract class FramingWriter<Options = unknown> extends Processor<Options> {
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.output.header);
  private hasEnded = false;

  /** The output for a chunk that is not empty. */
  protected abstract pass(chunk: Chunk): RowSet;
  protected abstract end(): Piece[];

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!result.isEmpty) output.push(result.take());
    if (this.hasEnded) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (input.isFinished()) return "Ready";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    const payload = input.pullData();
    if (payload.isFailure) {
      output.push(payload);
      return this.finish();
    }
    this.pulled.put(payload);
    return "Ready";
  }

  override work(): void {
    const { account, pulled } = this;
    this.hasEnded = pulled.isEmpty;
    if (this.hasEnded || pulled.peek().rows > 0) {
      const rows = this.hasEnded ? rowOfPieces(account, this.end()) : this.pass(pulled.peek());
      this.result.put(Chunk.create(account, this.output.header, rows));
    }
    pulled.clear();
  }
}
