import { Activity, type Board } from "./board.js";

interface Pulse {
  readonly rounds: number;
  /** How many looks in a row found no sign of life. */
  readonly missed: number;
}

/**
 * Finds workers that are stuck in what an ended run left behind, such as a timer's callback or the rest of an async
 * function. No run is waiting for such a worker to leave, so only its silence gives it away.
 */
export class StrayCodeDetector {
  private readonly pulses = new Map<number, Pulse>();

  constructor(
    private readonly board: Board,
    private readonly maxMissed: number,
  ) {}

  /** Call it at intervals. `isExpected` says that runs wait for the worker, and that it holds the state of none. */
  isStuck(worker: number, isExpected: boolean): boolean {
    const { board } = this;
    const rounds = board.roundsOf(worker);
    const last = this.pulses.get(worker);
    const isAway = isExpected && !board.isParked(worker) && board.activityOf(worker) === Activity.outside;
    const missed = isAway && last?.rounds === rounds ? last.missed + 1 : 0;
    this.pulses.set(worker, { rounds, missed });
    return missed > this.maxMissed;
  }
}
