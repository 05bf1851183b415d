import { type Header, MillraceError } from "@millrace/chunk";
import { Account, Chunk, type Heap, type RowSet } from "@millrace/chunk/internal";
import { Pipe } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";
import type { Table } from "@millrace/planner";
import { Part, rowsIn } from "../tables/part.js";
import { MemorySource } from "./memory-source.js";

/** Whatever a part in the heap belongs to. */
export interface HeapOwner {
  readonly isClosed: boolean;
}

/** Chunks in an account of their own. */
export class HeapPart extends Part {
  rows = 0;
  readonly account: Account;
  /** Their addresses. None is empty. */
  readonly chunks: number[] = [];

  constructor(
    heap: Heap,
    private readonly owner: HeapOwner,
  ) {
    super();
    this.account = Account.open(heap);
  }

  get bytes(): number {
    return this.account.peakBytes;
  }

  /** Keeps rows that are temporaries of its account, and sweeps that. */
  append(header: Header, rows: RowSet): void {
    if (rows.rows > 0) this.chunks.push(Chunk.create(this.account, header, rows).address);
    this.rows += rows.rows;
    this.account.sweep();
  }

  protected discard(): void {
    // A closed engine's heap may already serve another.
    if (!this.owner.isClosed) this.account.close();
  }
}

/** Reads parts that all have `header`, in order. */
export function scanHeapParts(heap: Heap, header: Header, parts: readonly HeapPart[]): Pick<Table, "maxRows" | "read"> {
  if (parts.some(({ account }) => account.heap !== heap))
    throw new MillraceError("TABLE_IS_DROPPED", "The table's rows were lost with the heap, when a worker died");
  const chunks = parts.flatMap((part) => part.chunks);
  return {
    maxRows: rowsIn(parts),
    read({ columns, streams, maxBlockRows, isSequenced }) {
      const spec = describe(MemorySource, {
        outputs: [columns.map((position) => header[position]!)],
        options: { header, chunks, columns, maxBlockRows, isSequenced },
        shared: { bytes: Uint32Array.BYTES_PER_ELEMENT },
      });
      return Pipe.from(() => spec, Math.max(1, Math.min(streams, chunks.length)));
    },
  };
}
