import { Account, type Heap, loadValue, storeValue } from "@millrace/chunk/internal";
import type { EdgeOrder } from "@millrace/graph/internal";
import { LANE_BYTES, LaneMeter, LaneRecord } from "./lane-record.js";
import type { Limits } from "./options.js";
import { QUEUE_BYTES, TaskQueue } from "./task-queue.js";

/** Why a query stopped. `drained` means that nothing was left to do, which is the end unless the graph is stuck. */
const STOP_REASONS = ["drained", "cancelled", "failed", "timedOut"] as const;
export type StopReason = (typeof STOP_REASONS)[number];

/** The lane of the thread that runs the query. The workers' lanes follow. */
export const CALLER_LANE = 0;

// The record's words. The first holds one more than the index of the stop reason, and a flag above that.
const FLAGS = 0;
const REASON_MASK = 7;
const READING_CANCELLED = 8;
const STARTED = 1;
const CONFIG = 2;
const ACCOUNT = 3;
/** On a cache line of its own: it changes often, and the flags are read often. */
const PENDING = 16;
// And then, by byte offset.
const SHARED_QUEUE = 128;
const LANES = SHARED_QUEUE + QUEUE_BYTES;

/** What every thread of a query must know. It never changes. */
export interface QueryConfig {
  /** The address of the graph's log. */
  readonly log: number;
  /** The thread of each lane. With no workers, the caller does everything. */
  readonly threads: readonly number[];
  readonly limits: Limits;
  readonly deadline: number;
  readonly timing: boolean;
  /** The address of the trace's log, if the run is traced. It is then timed too. */
  readonly trace?: number | undefined;
  readonly edgeOrder?: EdgeOrder | undefined;
}

/** The shared record of one running query: its flags, its count of tasks, and its queues. */
export class QueryState {
  readonly lanes: readonly LaneRecord[];
  /** Movable nodes that came back from a wait, or from a thread that cannot run them. */
  readonly sharedQueue: TaskQueue;
  private readonly words: Int32Array;

  static create(account: Account, config: QueryConfig): QueryState {
    const { i32 } = account.heap;
    const address = account.reserve(LANES + config.threads.length * LANE_BYTES);
    // Start-up is the first task.
    i32[(address >>> 2) + PENDING] = 1;
    i32[(address >>> 2) + ACCOUNT] = account.address;
    if (config.threads.length > 1) i32[(address >>> 2) + CONFIG] = storeValue(account, config);
    return new QueryState(account, address, config);
  }

  /** Joins the query whose record another thread made at `address`. */
  static join(heap: Heap, address: number): QueryState {
    const field = (index: number): number => heap.u32[(address >>> 2) + index]!;
    return new QueryState(new Account(heap, field(ACCOUNT)), address, loadValue(heap, field(CONFIG)));
  }

  private constructor(
    readonly account: Account,
    readonly address: number,
    readonly config: QueryConfig,
  ) {
    const { heap } = account;
    this.words = heap.i32.subarray(address >>> 2, (address + SHARED_QUEUE) >>> 2);
    this.sharedQueue = new TaskQueue(heap, address + SHARED_QUEUE);
    this.lanes = config.threads.map((_, lane) => new LaneRecord(heap, address + LANES + lane * LANE_BYTES));
  }

  get isStopped(): boolean {
    return (Atomics.load(this.words, FLAGS) & REASON_MASK) !== 0;
  }

  /** Cheaper, and may be out of date, but not on a thread that has already seen the stop. */
  get seemsStopped(): boolean {
    return (this.words[FLAGS]! & REASON_MASK) !== 0;
  }

  get stopReason(): StopReason | undefined {
    return STOP_REASONS[(Atomics.load(this.words, FLAGS) & REASON_MASK) - 1];
  }

  /** The query stopped, or its sources were told to. */
  get isReadingOver(): boolean {
    return Atomics.load(this.words, FLAGS) !== 0;
  }

  /** Only the first reason counts. */
  stop(reason: StopReason): void {
    for (let flags = Atomics.load(this.words, FLAGS); (flags & REASON_MASK) === 0; ) {
      const found = Atomics.compareExchange(this.words, FLAGS, flags, flags | (STOP_REASONS.indexOf(reason) + 1));
      if (found === flags) return;
      flags = found;
    }
  }

  /** Returns whether this call was the first. */
  cancelReading(): boolean {
    return (Atomics.or(this.words, FLAGS, READING_CANCELLED) & READING_CANCELLED) === 0;
  }

  get isStarted(): boolean {
    return Atomics.load(this.words, STARTED) !== 0;
  }

  /** True for the one thread that is to start the graph. */
  claimStart(): boolean {
    return Atomics.exchange(this.words, STARTED, 1) === 0;
  }

  /** Changes the count of tasks that are queued, running or awaited, and returns the new count. */
  addPending(change: number): number {
    return Atomics.add(this.words, PENDING, change) + change;
  }

  get rowsRead(): number {
    return this.total(LaneMeter.rowsRead);
  }

  get rowsSkipped(): number {
    return this.total(LaneMeter.rowsSkipped);
  }

  get bytesRead(): number {
    return this.total(LaneMeter.bytesRead);
  }

  private total(meter: number): number {
    return this.lanes.reduce((sum, lane) => sum + lane.meters[meter]!, 0);
  }
}
