import { type Columns, type HeaderLike, toHeader } from "@millrace/chunk";
import type { Pipe, Pipeline } from "@millrace/graph";
import { EXECUTOR_PROCESSORS } from "./catalogue.js";
import { ChunkReader } from "./front-ends/chunk-reader.js";
import { PullingExecutor } from "./front-ends/pulling-executor.js";
import { PushingExecutor } from "./front-ends/pushing-executor.js";
import { workerSource } from "./generated/worker.js";
import type { RunOptions } from "./query/options.js";
import type { Profile } from "./query/profile.js";
import { type ExecutorOptions, Runner } from "./runner.js";

/**
 * A heap and a pool of worker threads, which start on first need and serve all its runs fairly. An idle executor uses
 * no CPU and does not keep the process alive.
 *
 * @example
 * const executor = new Executor({ threads: 4 });
 * for await (const batch of executor.stream(pipe)) console.log(batch.rows());
 * await executor.close();
 */
export class Executor implements AsyncDisposable {
  private readonly runner: Runner;

  constructor(options: ExecutorOptions = {}) {
    this.runner = new Runner(options, EXECUTOR_PROCESSORS, workerSource);
  }

  get threads(): number {
    return this.runner.threads;
  }

  /** The bytes of the heap that are in use. */
  get memoryUsage(): number {
    return this.runner.heap.usedBytes;
  }

  /** Runs a complete pipeline to its end, on the workers. */
  async run(pipeline: Pipeline, options: RunOptions = {}): Promise<Profile> {
    return this.runner.pooled.start(pipeline, options).complete();
  }

  /** Runs a pipe on the workers, at most two batches ahead of the consumer. */
  stream<C extends object = Columns>(pipe: Pipe, options: RunOptions = {}): PullingExecutor<C> {
    return new PullingExecutor(new ChunkReader(this.runner.pooled, pipe, options));
  }

  /** Runs a pipe on this thread, in step mode: nothing happens between two pulls. */
  pull<C extends object = Columns>(pipe: Pipe, options: RunOptions = {}): PullingExecutor<C> {
    return new PullingExecutor(new ChunkReader(this.runner.stepped, pipe, options));
  }

  /** Runs, on this thread and in step mode, the pipeline that `complete` makes of the rows that are pushed. */
  push(header: HeaderLike, complete: (pipe: Pipe) => Pipeline, options: RunOptions = {}): PushingExecutor {
    return new PushingExecutor(this.runner.stepped, toHeader(header), complete, options);
  }

  /** Cancels what is running, and ends the workers. */
  close(): Promise<void> {
    return this.runner.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
