import type { Batch, Columns, Header } from "@millrace/chunk";
import { type Chunk, readBatch } from "@millrace/chunk/internal";
import type { Progress } from "../query/options.js";
import type { Profile } from "../query/profile.js";
import type { ChunkReader } from "./chunk-reader.js";

/**
 * A running pipe's rows, a batch at a time. It starts at the first pull.
 *
 * @example
 * for await (const batch of executor.stream(pipe)) console.log(batch.columns);
 */
export class PullingExecutor<C extends object = Columns> implements AsyncIterable<Batch<C>> {
  /** @internal Made by `Executor.stream` and `Executor.pull`. */
  constructor(private readonly reader: ChunkReader) {}

  get header(): Header {
    return this.reader.header;
  }

  get progress(): Progress {
    return this.reader.progress;
  }

  /** Set after the end. */
  get profile(): Profile | undefined {
    return this.reader.profile;
  }

  /** Set after the end, if the pipe has totals. */
  get totals(): Batch | undefined {
    return this.reader.totals;
  }

  /** Set after the end, if the pipe has extremes. */
  get extremes(): Batch | undefined {
    return this.reader.extremes;
  }

  /** The next batch, or `undefined` at the end. With a time-out, `"pending"` says that there is nothing yet. */
  pull(): Promise<Batch<C> | undefined>;
  pull(timeoutMs: number): Promise<Batch<C> | "pending" | undefined>;
  async pull(timeoutMs?: number): Promise<Batch<C> | "pending" | undefined> {
    const next = await this.reader.read(toBatch<C>, timeoutMs);
    if (next.status === "data") return next.value;
    return next.status === "pending" ? "pending" : undefined;
  }

  /** Stops everything, and resolves when the threads have left. A later pull fails with `QUERY_WAS_CANCELLED`. */
  cancel(): Promise<void> {
    return this.reader.cancel();
  }

  /** Ends the sources only. What they have read drains through the pipeline into a partial result. */
  cancelReading(): void {
    this.reader.cancelReading();
  }

  /** Leaving the loop early cancels. */
  [Symbol.asyncIterator](): AsyncIterator<Batch<C>> {
    return this.reader.readAll(toBatch<C>);
  }
}

function toBatch<C extends object>(chunk: Chunk): Batch<C> {
  return readBatch<C>(chunk.account.heap, chunk.header, chunk);
}
