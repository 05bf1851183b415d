// The threads' event loops. This file is bundled and rewritten with the product. It stands in for the product's async
// functions, which cannot be stepped: each turn here is what one of them does between two `await`s.
import { MillraceError } from "@millrace/chunk";
import { Account, CALLER_THREAD, Chunk, type Heap } from "@millrace/chunk/internal";
import { describe, Latch } from "@millrace/graph/internal";
import { LazyOutputFormat, OutputQueue } from "../../../../packages/executor/src/front-ends/lazy-output-format.js";
import { Board } from "../../../../packages/executor/src/pool/board.js";
import { type PoolContext, PooledExecution } from "../../../../packages/executor/src/pool/pooled-execution.js";
import { WorkerLoop } from "../../../../packages/executor/src/pool/worker-loop.js";
import { CodeLoader } from "../../../../packages/executor/src/query/code-loader.js";
import type { Machine } from "../machine/machine.js";
import { CHECKED_PROCESSORS, collectedRows, optionsOf, pipelineOf, pipeOf } from "../pipelines/build.js";
import type { Query } from "../pipelines/plan.js";
import { HEADER, rowsOf } from "../pipelines/processors.js";
import { outside } from "../pipelines/quirks.js";
import type { Scenario } from "./scenario.js";

const loader = new CodeLoader(CHECKED_PROCESSORS);

/** One query, as its caller sees it. */
export class Run {
  /** By sink. */
  rows: number[][] = [[]];
  chunksTaken = 0;
  /** Whether the reader waits for the next poll. */
  isWaiting = true;
  isOver = false;
  error: unknown;
  readonly queue: OutputQueue | undefined;

  constructor(
    readonly plan: Query,
    readonly execution: PooledExecution,
  ) {
    const { account } = execution.query;
    if (!plan.sinks)
      this.queue = new OutputQueue(account.heap, execution.replica.allNodes().at(-1)!.spec.sharedAddress);
    execution.onRelease(() => {
      if (plan.sinks) this.rows = collectedRows(execution);
    });
  }

  get isStalled(): boolean {
    return this.chunksTaken === this.plan.stallsAfter && !this.execution.isEnded;
  }

  /** A turn of `ChunkReader.read`, or of `Execution.complete`. */
  read(): boolean {
    const { execution, queue } = this;
    if (this.isStalled && this.plan.origin.kind === "flood") execution.cancel();
    if (queue && !execution.isCancelled && queue.length > 0) {
      const chunk = new Chunk(execution.query.account, queue.shift(), HEADER);
      if (!execution.isEnded) execution.lane.dispatcher.fire(queue.hasRoom);
      this.rows[0]!.push(...rowsOf(chunk));
      this.chunksTaken++;
      chunk.release();
    } else if (execution.isEnded) {
      execution["release"]();
      this.error = execution["failure"]?.error;
      this.isOver = true;
    } else {
      this.isWaiting = true;
    }
    return !this.isOver;
  }

  interrupt(): void {
    const { execution } = this;
    const { kind } = this.plan.interruption!;
    if (kind === "cancel") execution.cancel();
    else if (kind === "cancelReading") execution.cancelReading();
    else if (!execution.isEnded) execution.lane.dispatcher.stop("timedOut");
  }
}

/** Stands in for `Pool`, on the caller's thread. With no workers, the caller does everything, as in step mode. */
export class World implements PoolContext {
  readonly id = CALLER_THREAD;
  readonly loader = loader;
  readonly heap: Heap;
  readonly board: Board;
  readonly clock: () => number;
  readonly runs: Run[] = [];
  /** By thread. A dead worker has none. */
  readonly loops: (WorkerLoop | undefined)[] = [];
  private readonly workers: readonly number[];
  /** By slot. */
  private readonly running = new Map<number, Run>();
  private isServing = false;
  /** By thread, to name its promises. */
  private readonly promiseCounts: number[] = [];

  constructor(
    private readonly machine: Machine,
    private readonly heaps: readonly Heap[],
    private readonly scenario: Scenario,
  ) {
    this.heap = heaps[CALLER_THREAD]!;
    this.board = Board.create(Account.open(this.heap), scenario.workers);
    this.clock = this.newClock();
    this.workers = Array.from({ length: scenario.workers }, (_, i) => i + 1);
    outside.promise = (error) => this.promise(error);
    outside.expectFiring = (latch, account) => this.expectFiring(latch, account);

    for (const worker of this.workers) this.startWorker(worker);
    for (const [i, query] of scenario.queries.entries()) {
      this.once(`start ${i}`, CALLER_THREAD, () => this.start(query), i * (scenario.stepsBetweenQueries ?? 0));
    }
    if (scenario.workerDiesAt !== undefined && scenario.workers > 0) {
      this.once("die", 1, () => this.die(1), scenario.workerDiesAt);
    }
  }

  wake(thread: number): boolean {
    return this.board.wake(thread);
  }

  runUserCode<T>(call: () => T): T {
    return call();
  }

  keepAlive<T>(promise: Promise<T>): Promise<T> {
    return promise;
  }

  private start(query: Query): void {
    const { machine } = this;
    const pipeline = query.sinks
      ? pipelineOf(query)
      : pipeOf(query).toOutputFormat((inputs) => describe(LazyOutputFormat, { inputs, shared: OutputQueue.block() }));
    const run = new Run(query, new PooledExecution(this, this.workers, pipeline, optionsOf(query)));
    const number = this.runs.push(run) - 1;
    machine.spawn({
      name: `read ${number}`,
      thread: CALLER_THREAD,
      turn: () => run.read(),
      isReady: () => !run.isWaiting,
      delay: () => (run.isStalled ? Number.MAX_SAFE_INTEGER : 0),
    });
    const { interruption } = query;
    if (interruption) this.once(`interrupt ${number}`, CALLER_THREAD, () => run.interrupt(), interruption.at);
    this.open(run);
  }

  private open(run: Run): void {
    let slot = 0;
    while (this.running.has(slot)) slot++;
    this.running.set(slot, run);
    run.execution.open(slot);
    if (this.isServing) this.wake(CALLER_THREAD);
    else this.loop("serve", CALLER_THREAD, () => this.serve());
    this.isServing = true;
  }

  /** A turn of `Pool.serve`. */
  private serve(): boolean {
    this.board.announceParking(CALLER_THREAD);
    let hasMore = false;
    for (const [slot, run] of this.running) {
      hasMore = run.execution.poll() || hasMore;
      if (run.queue || run.execution.isEnded) run.isWaiting = false;
      if (run.execution.isEnded) this.running.delete(slot);
    }
    this.isServing = this.running.size > 0;
    if (this.isServing && !hasMore) this.board.sleep(CALLER_THREAD);
    return this.isServing;
  }

  private startWorker(thread: number): void {
    const heap = this.heaps[thread]!;
    const board = new Board(heap, this.board.address);
    // Only the pool's watchdog reads this count, and it would make every state a new one.
    board.noteRound = () => {};
    const loop = new WorkerLoop(heap, board, loader, this.newClock());
    this.loops[thread] = loop;
    this.loop("round", thread, () => {
      loop.round();
      return true;
    });
  }

  /** The worker exits between two rounds, and the caller then does what `Pool.onDeath` does. */
  private die(worker: number): void {
    this.machine.kill(worker);
    this.loops[worker] = undefined;
    this.once("replace", CALLER_THREAD, () => {
      const error = new MillraceError("WORKER_DIED", "A worker thread exited");
      for (const { execution } of this.running.values()) {
        if (execution.isOccupiedBy(worker)) execution.loseWorker(worker, error);
      }
      this.board.resetThread(worker);
      this.startWorker(worker);
      this.wake(CALLER_THREAD);
    });
  }

  /** It settles in a later turn of the thread that waits on it. */
  private promise(error: Error | undefined): PromiseLike<unknown> {
    const promise: PromiseLike<unknown> = {
      // biome-ignore lint/suspicious/noThenProperty: a real promise would settle outside the schedule.
      then: (resolve, reject) => {
        const thread = this.machine.current;
        this.promiseCounts[thread] = (this.promiseCounts[thread] ?? 0) + 1;
        this.once(`settle ${this.promiseCounts[thread]}`, thread, () =>
          error ? reject?.(error) : resolve?.(undefined),
        );
        return new Promise(() => {});
      },
    };
    return promise;
  }

  /** The caller fires the latch once, at any time from now on. */
  private expectFiring(latch: number, account: number): void {
    const { execution } = this.runs.findLast((run) => run.execution.query.account.address === account)!;
    this.once(`fire ${latch}`, CALLER_THREAD, () => {
      if (!execution.isEnded) execution.lane.dispatcher.fire(new Latch(this.heap, latch));
    });
  }

  private loop(name: string, thread: number, turn: () => boolean): void {
    this.machine.spawn({ name, thread, turn, isReady: () => !this.machine.isParked(thread) });
  }

  private once(name: string, thread: number, action: () => unknown, step = 0): void {
    const turn = (): boolean => {
      action();
      return false;
    };
    this.machine.spawn({ name, thread, turn, delay: () => step });
  }

  private newClock(): () => number {
    let now = 0;
    return () => {
      now += this.scenario.msPerClockReading ?? 0;
      return now;
    };
  }
}
