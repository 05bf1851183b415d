// Processors for the checks. Their state is all in the heap, so each may have any placement.
import { toHeader } from "@millrace/chunk";
import { type Account, allocateColumn, type Chunk, type Heap, type RowSet } from "@millrace/chunk/internal";
import type { Status } from "@millrace/graph";
import { AccumulatingTransform, type GeneratedRows, SimpleTransform, Sink, Source } from "@millrace/graph/internal";
import { ascending, keepsRow, mapRow, type Rows, type Traits } from "./plan.js";
import { Quirks } from "./quirks.js";

export const HEADER = toHeader({ n: "UInt32" });

export function rowsOf({ account, columns, rows }: Chunk): number[] {
  const first = columns[0]!.values >>> 2;
  return Array.from({ length: rows }, (_, row) => account.heap.u32[first + row]!);
}

function rowSet(account: Account, rows: Rows): RowSet {
  const column = allocateColumn(account, HEADER[0]!.type, rows.length);
  for (const [i, row] of rows.entries()) account.heap.u32[(column.values >>> 2) + i] = row;
  return { rows: rows.length, columns: [column] };
}

/** With a shared block, it claims its chunks from a counter there, and numbers them. */
export class ListSource extends Source<Traits & { readonly chunks: readonly Rows[]; readonly isEndless?: boolean }> {
  static readonly kind = "ListSource";
  private readonly quirks: Quirks = new Quirks(this, this.context);
  private readonly position = this.state.number();

  protected generate(): GeneratedRows | undefined {
    const pause = this.quirks.pause();
    if (pause) return void this.waitFor(pause);
    const { shared } = this.context;
    const range = shared ? Atomics.add(this.account.heap.i32, shared >>> 2, 1) : this.position.value++;
    const rows = this.options.chunks[this.options.isEndless ? 0 : range];
    return rows && { ...rowSet(this.account, rows), sequence: shared ? { range, index: 0, last: true } : undefined };
  }
}

/** Maps, filters, or passes `quota` chunks on and then closes its input. */
export class RowTransform extends SimpleTransform<Traits & { readonly kind: string; readonly quota?: number }> {
  static readonly kind = "RowTransform";
  private readonly quirks: Quirks = new Quirks(this, this.context);
  private readonly passed = this.state.number();

  override prepare(updatedInputs: readonly number[]): Status {
    return this.options.quota === 0 ? this.finish() : super.prepare(updatedInputs);
  }

  protected transform(chunk: Chunk): RowSet | undefined {
    const pause = this.quirks.pause();
    if (pause) return void this.waitFor(pause);
    this.quirks.reach("transform");
    if (this.options.kind === "map") return rowSet(this.account, rowsOf(chunk).map(mapRow));
    if (this.options.kind === "filter") return rowSet(this.account, rowsOf(chunk).filter(keepsRow));
    if (++this.passed.value === this.options.quota) this.stopReading();
    return chunk;
  }
}

const SORTED_CHUNK_ROWS = 4;

export class Sorter extends AccumulatingTransform<Traits & { readonly capacity: number }> {
  static readonly kind = "Sorter";
  readonly quirks: Quirks = new Quirks(this, this.context);
  private readonly rows = this.state.words(this.options.capacity);
  private readonly count = this.state.number();
  private readonly given = this.state.number();

  protected consume(chunk: Chunk): void {
    for (const row of rowsOf(chunk)) this.rows[this.count.value++] = row;
  }

  protected generate(): RowSet | undefined {
    const sorted = [...this.rows.subarray(0, this.count.value)].sort(ascending);
    const next = sorted.slice(this.given.value, this.given.value + SORTED_CHUNK_ROWS);
    this.given.value += next.length;
    return next.length === 0 ? undefined : rowSet(this.account, next);
  }
}

/** Keeps its rows in its shared block, after their count. */
export class Collector extends Sink<Traits & { readonly capacity: number }> {
  static readonly kind = "Collector";
  private readonly quirks: Quirks = new Quirks(this, this.context);

  static collected({ u32 }: Heap, block: number): number[] {
    const count = block >>> 2;
    return [...u32.subarray(count + 1, count + 1 + u32[count]!)];
  }

  protected consume(chunk: Chunk): void {
    const pause = this.quirks.pause();
    if (pause) {
      this.waitFor(pause);
      return;
    }
    const { u32 } = this.account.heap;
    const count = this.context.shared >>> 2;
    if (u32[count]! + chunk.rows > this.options.capacity) throw new Error("More rows came than the plan can give");
    for (const row of rowsOf(chunk)) u32[count + ++u32[count]!] = row;
  }
}
