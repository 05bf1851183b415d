import type { Heap } from "@millrace/chunk/internal";
import type { Board } from "./board.js";
import type { PooledExecution } from "./pooled-execution.js";

/** After this long, a run that has not used all of its claim is taken not to need the rest. */
const WARM_UP_MS = 250;
/** In a small heap runs have small blocks, and so need less. */
const MAX_SHARE_OF_HEAP = 1 / 4;
/** Runs that do nothing for this long may be waiting for the very run that waits for them. */
const STANDSTILL_MS = 500;

/** Decides when there is room for another run. Each claims what it cannot spill: its chunks in flight, buffers and tables. */
export class Admission {
  private readonly admittedAt = new WeakMap<PooledExecution, number>();
  private rounds = 0;
  private movedAt = 0;

  constructor(
    private readonly heap: Heap,
    private readonly board: Board,
    private readonly bytesPerWorker: number,
  ) {}

  /** Ask again at intervals for as long as it says no. */
  admits(next: PooledExecution, running: readonly PooledExecution[], now: number): boolean {
    if (running.length > 0 && !this.hasRoom(next, running, now) && !this.isAtStandstill(running, now)) return false;
    this.admittedAt.set(next, now);
    this.movedAt = now;
    return true;
  }

  private hasRoom(next: PooledExecution, running: readonly PooledExecution[], now: number): boolean {
    let freeBytes = this.heap.capacityBytes - this.heap.usedBytes;
    for (const execution of running) {
      const { usedBytes, peakBytes } = execution.query.account;
      const isWarm = now - this.admittedAt.get(execution)! > WARM_UP_MS;
      const claim = Math.min(this.claimOf(execution), isWarm ? peakBytes : Number.POSITIVE_INFINITY);
      freeBytes -= Math.max(0, claim - usedBytes);
    }
    return freeBytes >= this.claimOf(next);
  }

  private claimOf({ workers, query }: PooledExecution): number {
    const most = Math.min(query.account.capacityBytes, this.heap.capacityBytes * MAX_SHARE_OF_HEAP);
    return Math.min(workers.length * this.bytesPerWorker, most);
  }

  private isAtStandstill(running: readonly PooledExecution[], now: number): boolean {
    const workers = [...new Set(running.flatMap((execution) => execution.workers))];
    const rounds = workers.reduce((sum, worker) => sum + this.board.roundsOf(worker), 0);
    if (rounds !== this.rounds || !workers.every((worker) => this.board.isParked(worker))) this.movedAt = now;
    this.rounds = rounds;
    return now - this.movedAt > STANDSTILL_MS;
  }
}
