import {
  type Account,
  Chunk,
  type Column,
  MAX_CHUNK_ROWS,
  NO_NULLS,
  type RowSet,
  sliceRows,
} from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import type { SharedBlock } from "@millrace/graph/internal";
import { BUCKETS, columnsModule, concatRows, kernelsOf, sortRows } from "@millrace/kernels";
import { ChunkQueue } from "../buffering/chunk-queue.js";
import { hostOf } from "../expressions/user-code.js";
import { userAggregatesOf, type WindowOptions } from "./options.js";
import { compileWindow, type WindowProgram } from "./window-program.js";

/** About this many rows are sorted and computed at a time, which keeps them in the cache. */
const BATCH_ROWS = 32_768;

/**
 * Holds its whole input, and then adds the columns of one window to it, a batch of whole partitions at a time.
 *
 * With PARTITION BY, every stream is given all the scattered chunks, and they claim buckets from a shared counter, each
 * sorting its own. Without it there is one stream, which comes sorted and is one batch.
 */
export class WindowTransform extends Processor<WindowOptions> {
  static readonly kind = "WindowTransform";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly held = new ChunkQueue(this.account, this.state, this.input.header);
  private readonly heldRows = this.state.number();
  private readonly results = new ChunkQueue(this.account, this.state, this.output.header);
  private program: WindowProgram | undefined;

  static bucketCounter(): SharedBlock {
    return { bytes: Uint32Array.BYTES_PER_ELEMENT };
  }

  prepare(): Status {
    const { input, output, held, results } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) return "PortFull";
    if (!results.isEmpty) {
      output.push(results.shift());
      return "PortFull";
    }
    while (!input.isFinished()) {
      input.setNeeded();
      if (input.isFinished()) break;
      if (!input.hasData()) return "NeedData";
      const chunk = input.pull(true);
      this.heldRows.value += chunk.rows;
      if (chunk.rows > 0) held.push(chunk);
      else chunk.release();
    }
    return held.isEmpty ? this.finish() : "Ready";
  }

  override work(): void {
    const { account, options, output } = this;
    const batch = options.partitionKeyCount > 0 ? this.claimBuckets() : this.takeAll();
    if (!batch || this.isCancelled) return;
    this.program ??= compileWindow(
      account,
      hostOf(this.context, userAggregatesOf(options.columns)),
      this.input.header,
      options,
    );
    const { rows } = batch;
    const result = { rows, columns: [...batch.columns.slice(0, options.keptCount), ...this.program(batch)] };
    for (let row = 0; row < rows && !this.isCancelled; row += options.maxBlockRows) {
      const block = sliceRows(result, row, Math.min(options.maxBlockRows, rows - row));
      this.results.push(Chunk.create(account, output.header, block));
    }
  }

  private takeAll(): RowSet {
    const all = joinRows(this.account, [...this.held]);
    this.held.clear();
    return all;
  }

  /** The rows of the next few buckets, in order, if they have any. */
  private claimBuckets(): RowSet | undefined {
    const { account } = this;
    const count = Math.min(BUCKETS, Math.ceil((BUCKETS * BATCH_ROWS) / this.heldRows.value));
    const first = Atomics.add(account.heap.u32, this.context.shared >>> 2, count);
    const parts =
      first < BUCKETS ? [...this.held].map((chunk) => rowsOfBuckets(account, chunk, first, first + count)) : [];
    const filled = parts.filter(({ rows }) => rows > 0);
    const batch = filled.length > 0 ? joinRows(account, filled) : undefined;
    if (first + count >= BUCKETS) this.held.clear();
    return batch && sortRows(account, batch, this.options.keys);
  }
}

/** A scattered chunk's rows from one bucket up to another, without the column of buckets. */
function rowsOfBuckets({ heap }: Account, { rows, columns }: RowSet, first: number, end: number): RowSet {
  const buckets = columns.at(-1)!.values;
  const startOf = (bucket: number): number => {
    let [low, high] = [0, rows];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (heap.u8[buckets + middle]! < bucket) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  const start = startOf(first);
  return sliceRows({ rows, columns: columns.slice(0, -1) }, start, startOf(end) - start);
}

/** The result may be longer than the zeros at `NO_NULLS`, so each column that can be NULL then gets a mask of its own. */
function joinRows(account: Account, parts: readonly RowSet[]): RowSet {
  const { rows, columns } = concatRows(account, parts);
  const withMask = (column: Column): Column => {
    if (!column.type.nullable || column.nulls !== NO_NULLS) return column;
    const nulls = account.temporary(rows);
    kernelsOf(columnsModule, account.heap).clear(nulls, rows);
    return { ...column, nulls, owners: [...column.owners, nulls] };
  };
  return { rows, columns: rows > MAX_CHUNK_ROWS ? columns.map(withMask) : columns };
}
