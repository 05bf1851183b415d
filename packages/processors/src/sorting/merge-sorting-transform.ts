import { Chunk, isView, type RowSet, sliceRows } from "@millrace/chunk/internal";
import { Processor, type Status } from "@millrace/graph";
import { concatRows, createRun, dataBytes, mergeRuns } from "@millrace/kernels";
import type { SortingOptions } from "./options.js";
import { RunList } from "./run-list.js";
import { ThresholdSlot } from "./threshold-slot.js";

/** With wide rows, this bounds a merged chunk, and so the time that one `work` takes. */
const MAX_BLOCK_BYTES = 4 << 20;
/** The rows in each chunk of an early merge, which nobody else sees. */
const EARLY_BLOCK_ROWS = 16_384;

// Every step of a merge pays for each run, so small runs are joined whenever there are this many.
const MAX_SMALL_RUNS = 64;
const SMALL_RUN_ROWS = 1024;
const SMALL_RUN_BYTES = MAX_BLOCK_BYTES / MAX_SMALL_RUNS;

/**
 * Collects sorted chunks, and merges them, a chunk in each `work`, when its input ends. Under a limit it also merges
 * early, to shed the rows past the limit and to find the threshold that later rows must beat.
 */
export class MergeSortingTransform extends Processor<SortingOptions> {
  static readonly kind = "MergeSortingTransform";
  private readonly input = this.inputs[0]!;
  private readonly output = this.outputs[0]!;
  private readonly hasStrings = this.input.header.some(({ type }) => isView(type));
  private readonly slot = new ThresholdSlot(this.account, this.context.shared, this.input.header);
  private readonly pulled = this.state.payload(this.input.header);
  private readonly result = this.state.payload(this.input.header);

  // What has been collected since the last merge began.
  private readonly runs = new RunList(this.account, this.state);
  private readonly smallRuns = new RunList(this.account, this.state);
  private readonly heldRows = this.state.number();
  private readonly heldBytes = this.state.number();
  private readonly hasThreshold = this.state.flag();

  // The merge under way.
  private readonly merging = new RunList(this.account, this.state);
  private readonly rowsToMerge = this.state.number();
  private readonly bytesPerRow = this.state.number();
  private readonly isFinalMerge = this.state.flag();

  prepare(): Status {
    const { input, output, result } = this;
    if (output.isFinished()) return this.finish();
    if (!output.canPush()) {
      input.setNotNeeded();
      return "PortFull";
    }
    if (!result.isEmpty) {
      output.push(result.take());
      return this.rowsToMerge.value > 0 ? "PortFull" : this.finish();
    }
    if (this.rowsToMerge.value > 0) return "Ready";
    if (input.isFinished()) return this.heldRows.value > 0 ? "Ready" : this.finish();
    input.setNeeded();
    if (!input.hasData()) return "NeedData";
    this.pulled.put(input.pull(true));
    return "Ready";
  }

  override work(): void {
    if (!this.pulled.isEmpty) {
      this.consume(this.pulled.peek());
      this.pulled.clear();
    } else if (this.rowsToMerge.value === 0) {
      this.isFinalMerge.value = true;
      this.beginMerge();
    }
    if (this.rowsToMerge.value === 0) return;
    if (this.isFinalMerge.value) this.result.put(this.toChunk(this.mergeBlock(this.options.blockRows)));
    else this.mergeEarly();
  }

  protected override finish(): "Finished" {
    this.slot.collect()?.release();
    return super.finish();
  }

  private consume(chunk: Chunk): void {
    if (chunk.rows === 0) return;
    // Strings are copied so that the buffers they were read into can go.
    this.hold(this.hasStrings ? concatRows(this.account, [chunk]) : chunk);

    // Waiting for twice the limit keeps the cost of early merges linear. A first small threshold is worth having sooner.
    const { limit } = this.options;
    const isEager = !this.hasThreshold.value && limit <= EARLY_BLOCK_ROWS;
    if (this.heldRows.value >= (isEager ? limit : 2 * limit)) this.beginMerge();
    else if (this.smallRuns.length >= MAX_SMALL_RUNS) this.joinSmallRuns();
  }

  private hold(rows: RowSet): void {
    this.heldRows.value += rows.rows;
    this.heldBytes.value += dataBytes(this.account.heap, rows);
    this.addRun(rows);
  }

  private addRun(rows: RowSet): void {
    const isSmall = rows.rows < SMALL_RUN_ROWS && dataBytes(this.account.heap, rows) < SMALL_RUN_BYTES;
    (isSmall ? this.smallRuns : this.runs).push(createRun(this.account, this.toChunk(rows)));
  }

  private joinSmallRuns(): void {
    this.addRun(this.merge(this.smallRuns, this.smallRuns.length * SMALL_RUN_ROWS));
  }

  private beginMerge(): void {
    this.merging.absorb(this.runs);
    this.merging.absorb(this.smallRuns);
    this.rowsToMerge.value = Math.min(this.heldRows.value, this.options.limit);
    this.bytesPerRow.value = this.heldBytes.value / this.heldRows.value;
    this.heldRows.value = 0;
    this.heldBytes.value = 0;
  }

  private mergeEarly(): void {
    const block = this.mergeBlock(EARLY_BLOCK_ROWS);
    this.hold(block);
    if (this.rowsToMerge.value > 0) return;
    this.slot.post(this.toChunk(sliceRows(block, block.rows - 1, 1)));
    this.hasThreshold.value = true;
  }

  private mergeBlock(maxRows: number): RowSet {
    const rowsThatFit = Math.ceil(MAX_BLOCK_BYTES / this.bytesPerRow.value);
    const block = this.merge(this.merging, Math.min(maxRows, rowsThatFit, this.rowsToMerge.value));
    this.rowsToMerge.value -= block.rows;
    if (this.rowsToMerge.value === 0) this.merging.clear();
    return block;
  }

  private merge(list: RunList, maxRows: number): RowSet {
    const { header } = this.input;
    const { keys } = this.options;
    const rows = mergeRuns(this.account, { header, keys, runs: list.runs, maxRows, stopsAtFirstEnd: false });
    list.dropExhausted();
    return rows;
  }

  private toChunk(rows: RowSet): Chunk {
    return Chunk.create(this.account, this.input.header, rows);
  }
}
