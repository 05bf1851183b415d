/** What a trace records. An event's `node` and `detail` mean what its kind says. */
export const EventKind = {
  /** A call to the `work` of `node`. */
  work: 0,
  /** A run of tasks. Between two of them the thread slept, or served other queries. */
  awake: 1,
  /** The thread took `node` from the queue of the lane `detail`. */
  steal: 2,
  /** The `prepare` of `node` returned the status whose number is `detail`. Its ports follow. */
  prepare: 3,
  /** The flags, in `detail`, that the `prepare` before left on each input of `node`, and then on each output. */
  input: 4,
  output: 5,
} as const;

export const PortFlag = { isFinished: 1, isNeeded: 2, hasData: 4 } as const;

/** A run's events as columns, in the order that they were recorded: a span is recorded when it ends. */
export interface Events {
  readonly kinds: Uint8Array;
  readonly lanes: Uint16Array;
  readonly nodes: Int32Array;
  readonly details: Uint16Array;
  /** From the start of the run. */
  readonly startsMs: Float64Array;
  readonly endsMs: Float64Array;
  /** The names of the statuses, by number. */
  readonly statuses: readonly string[];
  /** Whether the log filled up before the run ended. */
  readonly isCutShort: boolean;
  /** Whether there were calls to `prepare` after the last that was recorded. */
  readonly lacksPrepares: boolean;
}
