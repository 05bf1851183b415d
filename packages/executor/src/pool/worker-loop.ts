import { CALLER_THREAD, type Heap } from "@millrace/chunk/internal";
import { GraphReplica } from "@millrace/graph/internal";
import { type Clock, SLICE_MS, yieldToEventLoop } from "../clock.js";
import type { CodeLoader } from "../query/code-loader.js";
import { Lane } from "../query/lane.js";
import { QueryState } from "../query/query-state.js";
import type { ThreadContext } from "../query/thread.js";
import { Activity, type Board, Seat } from "./board.js";

interface Visit {
  readonly serial: number;
  readonly lane: Lane;
}

/** A worker's life: it gives each of its queries a time slice in turn, and parks when none has a task for it. */
export class WorkerLoop implements ThreadContext {
  readonly id: number;
  /** By slot. */
  private readonly visits = new Map<number, Visit>();

  constructor(
    private readonly heap: Heap,
    private readonly board: Board,
    readonly loader: CodeLoader,
    readonly clock: Clock,
  ) {
    this.id = heap.thread;
    board.changeActivity(this.id, Activity.booting, Activity.outside);
  }

  /** Parks asynchronously and pauses between rounds, because users' processors need this thread's event loop. */
  async run(isClosing: () => boolean): Promise<void> {
    let yieldedAt = this.clock();
    while (!isClosing()) {
      const sleep = this.round();
      if (!sleep && this.clock() - yieldedAt < SLICE_MS) continue;
      await (sleep ?? yieldToEventLoop());
      yieldedAt = this.clock();
    }
    this.round();
  }

  /** Serves each query once. If none had a task, parks, and returns what to wait on. */
  round(): Promise<unknown> | undefined {
    const { board, id } = this;
    this.become(Activity.outside, Activity.engine);
    board.noteRound(id);
    let isBusy = this.visitAll((lane) => this.serve(lane));
    if (!isBusy) {
      board.announceParking(id);
      isBusy = this.visitAll((lane) => lane.hasTask);
      if (isBusy) board.cancelParking(id);
    }
    this.become(Activity.engine, Activity.outside);
    return isBusy ? undefined : board.sleep(id);
  }

  wake(thread: number): boolean {
    return this.board.wake(thread);
  }

  runUserCode<T>(call: () => T): T {
    if (!this.board.changeActivity(this.id, Activity.engine, Activity.user)) return call();
    try {
      return call();
    } finally {
      this.become(Activity.user, Activity.engine);
    }
  }

  private become(from: number, to: number): void {
    if (!this.board.changeActivity(this.id, from, to)) this.board.awaitTermination(this.id);
  }

  private serve(lane: Lane): boolean {
    if (!lane.runSlice(SLICE_MS)) return false;
    lane.pause();
    // With other queries to serve, this worker may be away for long.
    if (this.visits.size > 1) lane.dispatcher.shareWork();
    return true;
  }

  /** Returns whether `action` was true for any query. */
  private visitAll(action: (lane: Lane) => boolean): boolean {
    let isAnyTrue = false;
    for (let slot = 0; slot < this.board.slotsInUse; slot++) {
      const lane = this.enter(slot);
      if (!lane) continue;
      isAnyTrue = action(lane) || isAnyTrue;
      if (!lane.isHolding && !this.board.changeSeat(slot, this.id, Seat.present, Seat.invited)) this.vacate(slot);
    }
    return isAnyTrue;
  }

  private enter(slot: number): Lane | undefined {
    const { board, id } = this;
    const seat = board.seat(slot, id);
    if (seat === Seat.evicted) {
      this.vacate(slot);
      return undefined;
    }
    if (seat === Seat.vacant || (seat === Seat.invited && !board.changeSeat(slot, id, Seat.invited, Seat.present))) {
      this.drop(slot, false);
      return undefined;
    }
    board.noteVisit(id, slot);
    const serial = board.serialAt(slot);
    if (this.visits.get(slot)?.serial !== serial) {
      this.drop(slot, false);
      const query = QueryState.join(this.heap, board.queryAt(slot));
      this.visits.set(slot, {
        serial,
        lane: new Lane(query, GraphReplica.join(query.account, query.config.log), this),
      });
    }
    return this.visits.get(slot)!.lane;
  }

  private vacate(slot: number): void {
    this.board.noteVisit(this.id, slot);
    this.drop(slot, this.visits.get(slot)!.lane.query.stopReason !== "drained");
    this.board.setSeat(slot, this.id, Seat.vacant);
    this.board.wake(CALLER_THREAD);
  }

  private drop(slot: number, isCutShort: boolean): void {
    this.visits.get(slot)?.lane.dispose(isCutShort);
    this.visits.delete(slot);
  }
}
