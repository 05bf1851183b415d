// A query for the checks, as plain data. Its rows are single numbers.
import type { Placement } from "@millrace/graph";
import type { EdgeOrder } from "@millrace/graph/internal";

/** `promise` rejects what the processor waits on, and `transform` is the one whose error travels as a payload. */
export const FAULT_SITES = [
  "constructor",
  "prepare",
  "work",
  "schedule",
  "promise",
  "transform",
  "expandPipeline",
  "onCancel",
  "onUpdatePorts",
  "dispose",
] as const;
export type FaultSite = (typeof FAULT_SITES)[number];

/** How a test processor behaves, apart from what it does to rows. By default it is movable, and plain. */
export interface Traits {
  readonly placement?: Placement | undefined;
  /** What it waits on before each chunk. */
  readonly waitsOn?: "promise" | "latch" | undefined;
  readonly hasHooks?: boolean | undefined;
  /** It throws there, after so many calls that succeed. */
  readonly fault?: { readonly site: FaultSite; readonly after: number } | undefined;
}

export type Rows = readonly number[];

/** What endless streams give. `filter` keeps it. */
export const ENDLESS_ROW = 7;

export type Origin = Traits &
  (
    | { readonly kind: "lists"; readonly streams: readonly (readonly Rows[])[] }
    /** The streams claim the chunks from a shared counter, and an OrderedMerge restores their order. */
    | { readonly kind: "ranges"; readonly chunks: readonly Rows[]; readonly streams: number }
    /** Endless streams, of which only the last ever has rows, under a Limit and made into one. */
    | { readonly kind: "needle"; readonly streams: number; readonly limit: number; readonly isLimitFirst: boolean }
    /** Endless streams that nothing stops. */
    | { readonly kind: "flood"; readonly streams: number }
    | { readonly kind: "union"; readonly parts: readonly Plan[] }
    /** One processor, which expands the pipeline by each part in turn and forwards its rows. */
    | { readonly kind: "expand"; readonly parts: readonly Plan[]; readonly startsNeeded?: boolean | undefined }
  );

export type Stage = Traits &
  (
    | { readonly kind: "map" | "filter" | "sort" | "concat" }
    /** Stream `i` closes its input after `chunks[i]` chunks, if there is such an entry. */
    | { readonly kind: "take"; readonly chunks: readonly number[] }
    | { readonly kind: "resize" | "strictResize"; readonly streams: number }
    /** Makes one stream, and gives it to several. */
    | { readonly kind: "fork" | "copy"; readonly streams: number }
    /** Holds back all but the first `main` streams. */
    | { readonly kind: "delay"; readonly main: number }
    | { readonly kind: "squash"; readonly minRows: number }
    | { readonly kind: "limit"; readonly offset: number; readonly limit: number; readonly readsTillEnd?: boolean }
  );

export interface Plan {
  readonly origin: Origin;
  readonly stages?: readonly Stage[] | undefined;
}

export interface Query extends Plan {
  /** A sink for each stream. Without them, the caller reads the rows through a LazyOutputFormat. */
  readonly sinks?: Traits | undefined;
  readonly edgeOrder?: EdgeOrder | undefined;
  /** Says that the plan is one that must end in `Pipeline stuck`. */
  readonly isStuck?: boolean | undefined;
  /** After this many chunks the caller stops reading until the pipeline has come to rest. A flood is then cancelled. */
  readonly stallsAfter?: number | undefined;
  /** The source that reads this row ends the reading of all. */
  readonly maxRowsToRead?: number | undefined;
  /** What cuts the query short, and about when: in atomic steps if it is simulated. */
  readonly interruption?: { readonly kind: "cancel" | "cancelReading" | "timeOut"; readonly at: number } | undefined;
}

export const mapRow = (row: number): number => row + 1000;
export const keepsRow = (row: number): boolean => row % 3 !== 0;
export const ascending = (a: number, b: number): number => a - b;
