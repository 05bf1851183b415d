import {
  type BumpListener,
  HANDLE_SHIFT,
  HAS_DATA,
  IS_FINISHED,
  IS_NEEDED,
  MAX_HANDLE,
  PortError,
} from "./state-word.js";

/**
 * The producer's end of the connection at `words[index]`, which starts as 0. One thread at a time may use it.
 *
 * @example
 * if (!output.isFinished() && output.canPush()) output.push(handle);
 */
export class OutputEnd {
  constructor(
    private readonly words: Int32Array,
    private readonly index: number,
    private readonly listener?: BumpListener,
  ) {}

  /** The consumer wants a payload and the slot is free. This ignores `isFinished`, so test that first. */
  canPush(): boolean {
    return (Atomics.load(this.words, this.index) & (IS_NEEDED | HAS_DATA)) === IS_NEEDED;
  }

  /** `!isFinished() && canPush()`, in one step. */
  isWaitedOn(): boolean {
    return (Atomics.load(this.words, this.index) & (IS_FINISHED | IS_NEEDED | HAS_DATA)) === IS_NEEDED;
  }

  isNeeded(): boolean {
    return (Atomics.load(this.words, this.index) & IS_NEEDED) !== 0;
  }

  /** Either end has ended the connection. */
  isFinished(): boolean {
    return (Atomics.load(this.words, this.index) & IS_FINISHED) !== 0;
  }

  hasData(): boolean {
    return (Atomics.load(this.words, this.index) & HAS_DATA) !== 0;
  }

  /** Stores a payload. The consumer may have closed since `canPush`; the payload then stays in the word. */
  push(handle: number): void {
    if (!Number.isInteger(handle) || handle < 1 || handle > MAX_HANDLE) {
      throw new PortError(`A handle must be a whole number from 1 to ${MAX_HANDLE}, not ${handle}`);
    }
    // Only this end sets HAS_DATA, so the test need not be atomic, and the slot cannot fill after it.
    if ((this.words[this.index]! & HAS_DATA) !== 0)
      throw new PortError("Cannot push to a port that already holds data");
    Atomics.or(this.words, this.index, (handle << HANDLE_SHIFT) | HAS_DATA);
    this.listener?.bump();
  }

  /** Ends the stream. A stored payload is still delivered. */
  finish(): void {
    if ((Atomics.or(this.words, this.index, IS_FINISHED) & IS_FINISHED) === 0) this.listener?.bump();
  }
}
