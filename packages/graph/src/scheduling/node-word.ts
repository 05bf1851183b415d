// A node's word is `address of the latest updated edge | status`. Updated edges are chained through their links.
const STATUS_MASK = 3;
const IDLE = 0;
const PREPARING = 1;
const EXECUTING = 2;
const FINISHED = 3;

// An edge's link: it is in no list, or ends one, or else holds the address of the next edge.
const UNLISTED = 0;
const END_OF_LIST = 1;

export const NODE_STATUSES = ["Idle", "Preparing", "Executing", "Finished"] as const;
export type NodeStatus = (typeof NODE_STATUSES)[number];

/** `claimed`: the node was Idle, and is now the poster's to prepare. `busy`: its owner will see the update. */
export type PostOutcome = "claimed" | "busy" | "finished";

/**
 * A node's status and its list of updated edges, changed together in one atomic step. Whoever moves it out of Idle
 * owns the node until it moves it back, and cannot do that past an update. So no update is lost, and no thread ever
 * waits for another's `prepare`, which may be a user's code that never returns.
 */
export class NodeWord {
  constructor(
    private readonly words: Int32Array,
    private readonly index: number,
  ) {}

  get status(): NodeStatus {
    return NODE_STATUSES[Atomics.load(this.words, this.index) & STATUS_MASK]!;
  }

  /** For the owner, who alone can change the answer. */
  get isExecuting(): boolean {
    return (this.words[this.index]! & STATUS_MASK) === EXECUTING;
  }

  /** Moves an Idle node to Preparing. An Idle node has no updates, so this is the whole of the common case. */
  claim(): boolean {
    return Atomics.compareExchange(this.words, this.index, IDLE, PREPARING) === IDLE;
  }

  /** Adds the edge at `edge` to the updates, unless it is among them already. */
  post(edge: number): PostOutcome {
    const { words, index } = this;
    let word = Atomics.load(words, index);
    if ((word & STATUS_MASK) === FINISHED) return "finished";
    if (Atomics.compareExchange(words, edge >>> 2, UNLISTED, END_OF_LIST) !== UNLISTED) return "busy";
    for (;;) {
      const status = word & STATUS_MASK;
      if (status === FINISHED) return "finished";
      Atomics.store(words, edge >>> 2, word & ~STATUS_MASK || END_OF_LIST);
      const found = Atomics.compareExchange(words, index, word, edge | (status === IDLE ? PREPARING : status));
      if (found === word) return status === IDLE ? "claimed" : "busy";
      word = found;
    }
  }

  /** The owner marks the node Preparing and takes its updates. Returns the first, for `nextUpdate`, or 0. */
  takeUpdates(): number {
    return (Atomics.exchange(this.words, this.index, PREPARING) & ~STATUS_MASK) >>> 0;
  }

  /** Frees a taken edge to be posted again, and returns the one after it, or 0. */
  nextUpdate(edge: number): number {
    const next = Atomics.exchange(this.words, edge >>> 2, UNLISTED);
    return next === END_OF_LIST ? 0 : next >>> 0;
  }

  /** The owner gives the node up. This fails if an update came during `prepare`, which must then run again. */
  tryIdle(): boolean {
    return Atomics.compareExchange(this.words, this.index, PREPARING, IDLE) === PREPARING;
  }

  markExecuting(): void {
    Atomics.add(this.words, this.index, EXECUTING - PREPARING);
  }

  markFinished(): void {
    Atomics.store(this.words, this.index, FINISHED);
  }
}
