import { type BumpListener, HANDLE_SHIFT, HAS_DATA, IS_FINISHED, IS_NEEDED, PortError } from "./state-word.js";

/**
 * The consumer's end of the connection at `words[index]`. One thread at a time may use it.
 *
 * "This end closed" is not in the word, which cannot tell a close from a finish. An end that moves between threads
 * therefore names a second word, `closedIndex`, to keep it in.
 *
 * @example
 * input.setNeeded();
 * if (input.hasData()) use(input.pull());
 */
export class InputEnd {
  private closed = false;

  constructor(
    private readonly words: Int32Array,
    private readonly index: number,
    private readonly listener?: BumpListener,
    private readonly closedIndex?: number,
  ) {}

  hasData(): boolean {
    return (Atomics.load(this.words, this.index) & HAS_DATA) !== 0;
  }

  /** This end closed, or the producer finished and its last payload was pulled. Once true, it stays true. */
  isFinished(): boolean {
    const word = Atomics.load(this.words, this.index);
    return (word & IS_FINISHED) !== 0 && ((word & HAS_DATA) === 0 || this.isClosed());
  }

  /** Asks for data. Returns whether there is something to act on already: a payload, or the end. */
  setNeeded(): boolean {
    const word = Atomics.or(this.words, this.index, IS_NEEDED);
    if ((word & IS_NEEDED) === 0) this.listener?.bump();
    return (word & (HAS_DATA | IS_FINISHED)) !== 0;
  }

  /** Pauses the producer. It is not told, and finds out when it next looks. */
  setNotNeeded(): void {
    Atomics.and(this.words, this.index, ~IS_NEEDED);
  }

  /**
   * Takes the payload. A plain pull lets the producer start its next one; with `setNotNeeded` it stays asleep.
   * Taking the last payload of a finished stream signals nobody, so test `isFinished` again afterwards.
   */
  pull(setNotNeeded = false): number {
    // Only this end clears these two bits, so the test need not be atomic, and they cannot change after it.
    const word = this.words[this.index]!;
    if ((word & HAS_DATA) === 0) throw new PortError("Cannot pull from a port that holds no data");
    if (!setNotNeeded && (word & IS_NEEDED) === 0) throw new PortError("Cannot pull from a port that is not needed");
    const taken = Atomics.and(this.words, this.index, setNotNeeded ? IS_FINISHED : IS_FINISHED | IS_NEEDED);
    if (!setNotNeeded) this.listener?.bump();
    return taken >>> HANDLE_SHIFT;
  }

  /** Ends the stream at once. A stored payload stays in the word, for the connection's owner to free. */
  close(): void {
    if (this.closedIndex === undefined) this.closed = true;
    else this.words[this.closedIndex] = 1;
    if ((Atomics.or(this.words, this.index, IS_FINISHED) & IS_FINISHED) === 0) this.listener?.bump();
  }

  private isClosed(): boolean {
    return this.closedIndex === undefined ? this.closed : this.words[this.closedIndex] !== 0;
  }
}
