import type { Chunk } from "@millrace/chunk/internal";
import type { Pipe, Pipeline } from "@millrace/graph";
import { describe, Sink } from "@millrace/graph/internal";
import { concatRows } from "@millrace/kernels";
import { addSquashing } from "@millrace/processors";
import type { HeapPart } from "./heap-part.js";

/** Smaller chunks would cost every later query more than gluing them does. */
const MIN_CHUNK_ROWS = 8192;

/** Copies its chunks into a part, which outlives the query. It runs on the caller, whose part that is. */
export class MemorySink extends Sink<HeapPart> {
  static readonly kind = "MemorySink";

  protected consume(chunk: Chunk): void {
    const part = this.options;
    if (chunk.rows > 0) part.append(chunk.header, concatRows(part.account, [chunk]));
  }
}

/** `pipe` must have one stream. */
export function toHeapPart(pipe: Pipe, part: HeapPart): Pipeline {
  return addSquashing(pipe, { minRows: MIN_CHUNK_ROWS }).to(({ header }) =>
    describe(MemorySink, { inputs: [header], options: part, placement: "caller" }),
  );
}
