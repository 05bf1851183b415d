export type OverflowMode = "throw" | "break";

/** Bounds on one run. Passing one is an error or, in `break` mode, ends the run early with a short result. */
export interface Limits {
  readonly maxRowsToRead?: number | undefined;
  readonly maxBytesToRead?: number | undefined;
  readonly readOverflowMode?: OverflowMode | undefined;
  /** The most of the heap that it may hold. Passing it is always an error, but processors that can spill do so first. */
  readonly maxMemoryBytes?: number | undefined;
  readonly maxExecutionMs?: number | undefined;
  readonly timeoutOverflowMode?: OverflowMode | undefined;
}

export interface Progress {
  /** What the sources have read so far. */
  readonly rowsRead: number;
  readonly bytesRead: number;
  readonly elapsedMs: number;
  /** About how much of its input a SQL query has read, from 0 to 1, if its tables know their sizes. */
  readonly fraction?: number | undefined;
}

export interface RunOptions {
  /** Aborting it cancels the run, which then fails with `QUERY_WAS_CANCELLED`. */
  readonly signal?: AbortSignal | undefined;
  /** Asked every `intervalMs`. True cancels the run. */
  readonly shouldCancel?: (() => boolean) | undefined;
  /** Called every `intervalMs`, and once after a run that succeeds. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
  /** 100 by default. */
  readonly intervalMs?: number | undefined;
  readonly limits?: Limits | undefined;
  /** Times every `work` and every wait for the profile, at the cost of reading the clock twice as often. */
  readonly timing?: boolean | undefined;
  /** Also records when each of them was, for the profile's `trace`. */
  readonly trace?: boolean | undefined;
}
