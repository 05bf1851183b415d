// Runs pipes on the test's own thread, for the packages above the executor.
import { type BatchLike, type HeaderLike, type Row, toHeader } from "@millrace/chunk";
import { Heap, readBatch, writeBatch } from "@millrace/chunk/internal";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { Pipe } from "@millrace/graph";
import { describe, type GeneratedRows, type RegisteredClass, Source } from "@millrace/graph/internal";
import { expect } from "vitest";

export const heap = Heap.create(2 ** 30);

export class BatchSource extends Source<readonly BatchLike[]> {
  static readonly kind = "BatchSource";
  private next = 0;

  protected generate(): GeneratedRows | undefined {
    const batch = this.options[this.next++];
    return batch && writeBatch(this.account, this.output.header, batch);
  }
}

/** A stream for each list of batches. */
export function pipeOf(header: HeaderLike, streams: readonly (readonly BatchLike[])[]): Pipe {
  const outputs = [toHeader(header)];
  return Pipe.from(({ index }) => describe(BatchSource, { outputs, options: streams[index]! }), streams.length);
}

/** The pipe's rows, with 64-bit integers as `bigint` and dates as text. It also checks that no block was leaked. */
export async function rowsOf(pipe: Pipe, processors: readonly RegisteredClass[] = []): Promise<Row[]> {
  const loader = new CodeLoader([...EXECUTOR_PROCESSORS, BatchSource, ...processors]);
  const reader = new ChunkReader(stepDriver(heap, loader), pipe);
  const options = { int64: "bigint", dates: "string" } as const;
  const batches: Row[][] = [];
  for await (const rows of reader.readAll((chunk) => readBatch(heap, chunk.header, chunk, options).rows())) {
    batches.push(rows);
  }
  expect(reader.execution?.leakedBytes).toBe(0);
  return batches.flat();
}
