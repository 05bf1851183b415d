import type { Header } from "@millrace/chunk";
import { type Account, type RowSet, sliceRows } from "@millrace/chunk/internal";
import { Pipe } from "@millrace/graph";
import { type BlockCell, describe, type SharedState } from "@millrace/graph/internal";
import { dataBytes } from "@millrace/kernels/internal";
import { SpilledChunks } from "../spilling/spilled-chunks.js";
import { SpilledChunksSource } from "../spilling/spilled-chunks-source.js";
import { MergingSortedTransform } from "./merging-sorted-transform.js";
import type { SortingOptions } from "./options.js";
import { RunList } from "./run-list.js";

/** A merge holds a few blocks of every run, so they are small: this much, or this share of the query's memory. */
const MAX_BLOCK_BYTES = 256 << 10;
const MAX_BLOCK_SHARE = 1 / 2048;
const MAX_MERGED_RUNS = 48;

/** The sorted runs that one stream has written to files. Its state is part of its processor's. */
export class SpilledRuns {
  private readonly runs: RunList;
  private readonly current: BlockCell;

  constructor(
    private readonly account: Account,
    state: SharedState,
    private readonly options: SortingOptions,
  ) {
    this.runs = new RunList(account, state);
    this.current = state.block();
  }

  /** Of those that have ended. */
  get count(): number {
    return this.runs.length;
  }

  get isWriting(): boolean {
    return !this.current.isEmpty;
  }

  startRun(): void {
    this.current.adopt(SpilledChunks.create(this.account));
  }

  write(rows: RowSet): void {
    const { account } = this;
    const blockBytes = Math.min(MAX_BLOCK_BYTES, account.capacityBytes * MAX_BLOCK_SHARE);
    const blockRows = Math.ceil(rows.rows / Math.max(1, Math.ceil(dataBytes(account.heap, rows) / blockBytes)));
    const queue = new SpilledChunks(account, this.current.address);
    for (let row = 0; row < rows.rows; row += blockRows)
      queue.push(sliceRows(rows, row, Math.min(blockRows, rows.rows - row)));
  }

  endRun(): void {
    if (this.isWriting) this.runs.push(this.current.detach());
  }

  /** A merge of the oldest runs. If they are not all, it starts the run that the merge's rows must be written to. */
  readBack(header: Header): Pipe {
    const queues = this.runs.shift(MAX_MERGED_RUNS);
    if (this.count > 0) this.startRun();
    const sources = Pipe.from(
      ({ index }) => describe(SpilledChunksSource, { outputs: [header], options: { queue: queues[index]! } }),
      queues.length,
    );
    return sources.throughAll(describe(MergingSortedTransform, { ...sources.ports(1), options: this.options }));
  }
}
