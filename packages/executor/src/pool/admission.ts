import type { Heap } from "@millrace/chunk/internal";
import type { Board } from "./board.js";
import type { PooledExecution } from "./pooled-execution.js";

/** In a small heap runs have small blocks, and so need less. */
const MAX_SHARE_OF_HEAP = 1 / 3;
/** For each byte that is claimed, this much must be left for whoever needs more than its claim. */
const SLACK = 1 / 2;
/** After each worker has given it about this many turns, a run keeps a claim only to twice the most that it has held. */
const WARM_UP_ROUNDS = 64;
/** Runs that do nothing for this long may be waiting for the very run that waits for them. */
const STANDSTILL_MS = 250;

/** Decides when there is room for another run. Each claims what it cannot spill: its chunks in flight, buffers and tables. */
export class Admission {
  /** The runs that hold memory, which they do until they are released, and the rounds that their workers had made at first. */
  private readonly firstRounds = new Map<PooledExecution, number>();
  private rounds = 0;
  private movedAt = 0;

  constructor(
    private readonly heap: Heap,
    private readonly board: Board,
    private readonly bytesPerWorker: number,
  ) {}

  /** Ask again at intervals for as long as it says no. */
  admits(next: PooledExecution, now: number): boolean {
    const { heap } = this;
    const running = [...this.firstRounds.keys()];
    const { account } = next.query;
    const claim = Math.min(
      next.workers.length * this.bytesPerWorker,
      account.capacityBytes,
      Math.floor(heap.capacityBytes * MAX_SHARE_OF_HEAP),
    );
    if (claim > 0 && running.length > 0 && !this.hasRoom(claim, running)) {
      const isAtStandstill = this.isAtStandstill(
        running.filter(({ isEnded }) => !isEnded),
        now,
      );
      for (const execution of running) {
        const { account: other } = execution.query;
        if (isAtStandstill) other.claim(Math.min(other.claimedBytes, other.usedBytes));
        else if (this.isWarm(execution)) other.claim(Math.min(other.claimedBytes, 2 * other.peakBytes));
      }
      if (!isAtStandstill && !this.hasRoom(claim, running)) return false;
    }
    account.claim(Math.min(claim, Math.max(0, heap.allocator.unclaimedBytes)));
    this.firstRounds.set(next, this.roundsOf(next.workers));
    next.onRelease(() => this.firstRounds.delete(next));
    this.movedAt = now;
    return true;
  }

  private hasRoom(claim: number, running: readonly PooledExecution[]): boolean {
    const claimed = running.reduce((sum, { query }) => sum + query.account.claimedBytes, claim);
    return this.heap.allocator.unclaimedBytes - claim >= SLACK * claimed;
  }

  private isWarm(execution: PooledExecution): boolean {
    const { workers } = execution;
    return this.roundsOf(workers) - this.firstRounds.get(execution)! > WARM_UP_ROUNDS * workers.length;
  }

  private isAtStandstill(running: readonly PooledExecution[], now: number): boolean {
    const workers = [...new Set(running.flatMap((execution) => execution.workers))];
    const rounds = this.roundsOf(workers);
    if (rounds !== this.rounds || !workers.every((worker) => this.board.isParked(worker))) this.movedAt = now;
    this.rounds = rounds;
    return now - this.movedAt > STANDSTILL_MS;
  }

  private roundsOf(workers: readonly number[]): number {
    return workers.reduce((sum, worker) => sum + this.board.roundsOf(worker), 0);
  }
}
