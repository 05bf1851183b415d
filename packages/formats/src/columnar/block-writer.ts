import { MillraceError } from "@millrace/chunk";
import { type Account, Chunk, type Column, type RowSet } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import { columnsModule, concatColumn, kernelsOf } from "@millrace/kernels";
import { columnarModule } from "../generated/columnar.js";
import type { Span } from "./byte-source.js";
import { equalRanges, stringColumn } from "./columns.js";

const MAX_BLOCK_BYTES = 2 ** 30;
const MAX_PREFIX_BYTES = 5;

/** A piece of output, in the heap or outside it. */
export type Piece = Span | Uint8Array;

export function lengthOfPieces(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, { length }) => sum + length, 0);
}

/** The column with its lists, at every depth, end to end. */
export function packLists(account: Account, column: Column, rows: number): Column {
  return column.children ? concatColumn(account, [{ column, rows }]) : column;
}

/** A String column's bytes end to end, each after its length if asked. */
export function joinStrings(account: Account, { values }: Column, rows: number, isPrefixed: boolean): Span {
  const bytes = kernelsOf(columnsModule, account.heap).sumLengths(values, rows);
  const address = account.temporary(bytes + rows * MAX_PREFIX_BYTES);
  return {
    address,
    length: kernelsOf(columnarModule, account.heap).writeStrings(address, values, rows, Number(isPrefixed)),
  };
}

/** Writes one stream in a binary format: some bytes for each chunk, and some at the end. It must be pinned. */
export abstract class BlockWriter<Options = unknown> extends Processor<Options> {
  protected readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.output.header);
  protected bytesWritten = 0;
  private hasEnded = false;

  protected abstract encode(rows: RowSet): Piece[];
  protected abstract end(): Piece[];

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished() || (this.hasEnded && result.isEmpty)) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!result.isEmpty) {
      output.push(result.take());
      return this.hasEnded ? this.finish() : "PortFull";
    }
    if (input.isFinished()) return "Ready";
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.pulled.put(input.pull());
    return "Ready";
  }

  override work(): void {
    const { pulled } = this;
    this.hasEnded = pulled.isEmpty;
    if (this.hasEnded) this.write(this.end());
    else if (pulled.peek().rows > 0) this.write(this.encode(pulled.peek()));
    pulled.clear();
  }

  private write(pieces: readonly Piece[]): void {
    const { account } = this;
    const length = lengthOfPieces(pieces);
    if (length > MAX_BLOCK_BYTES) {
      throw new MillraceError("TOO_LARGE_STRING_SIZE", "A block of output exceeds 1 GiB: lower max_block_size");
    }
    const block = account.temporary(length);
    let at = block;
    for (const piece of pieces) {
      if ("address" in piece) kernelsOf(columnsModule, account.heap).copy(at, piece.address, piece.length);
      else account.heap.u8.set(piece, at);
      at += piece.length;
    }
    this.bytesWritten += length;
    const columns = [stringColumn(account, equalRanges(account, length, 1), 1, block)];
    this.result.put(Chunk.create(account, this.output.header, { rows: 1, columns }));
  }
}
