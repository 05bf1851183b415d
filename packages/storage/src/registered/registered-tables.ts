import { type Header, type HeaderLike, MillraceError, toHeader } from "@millrace/chunk";
import { Account, Chunk, type Heap, type RowSet } from "@millrace/chunk/internal";
import { Pipe } from "@millrace/graph";
import { describe } from "@millrace/graph/internal";
import type { Table } from "@millrace/planner";
import { type Destination, load } from "./load.js";
import { RegisteredSource } from "./registered-source.js";

const PAUSE_AFTER_MS = 5;

/** Rows in an account of their own, which closes when its last user lets go. */
class RegisteredTable implements Destination {
  header: Header = [];
  /** Its name, or the call that is loading it, and each statement that reads it. */
  users = 1;
  readonly account: Account;
  private readonly chunks: number[] = [];
  private rows = 0;
  private lastPause = performance.now();

  constructor(
    heap: Heap,
    private readonly owner: RegisteredTables,
  ) {
    this.account = Account.open(heap);
  }

  append(header: Header, rows: RowSet): void {
    if (rows.rows > 0) this.chunks.push(Chunk.create(this.account, header, rows).address);
    this.rows += rows.rows;
    this.account.sweep();
  }

  async pause(): Promise<void> {
    if (performance.now() - this.lastPause > PAUSE_AFTER_MS) {
      await new Promise((resolve) => setImmediate(resolve));
      this.lastPause = performance.now();
    }
    this.owner.checkOpen();
  }

  release(): void {
    // A closed engine's heap may already serve another.
    if (--this.users === 0 && !this.owner.isClosed) this.account.close();
  }

  toTable(): Table {
    const { header, chunks } = this;
    return {
      stepName: "ReadFromRegistered",
      header,
      maxRows: this.rows,
      read({ columns, streams, maxBlockRows, isSequenced }) {
        const spec = describe(RegisteredSource, {
          outputs: [columns.map((position) => header[position]!)],
          options: { header, chunks, columns, maxBlockRows, isSequenced },
          shared: { bytes: Uint32Array.BYTES_PER_ELEMENT },
        });
        return Pipe.from(() => spec, Math.max(1, Math.min(streams, chunks.length)));
      },
    };
  }
}

/** One statement's hold on the tables that it reads. It sees one version of each. */
export interface TableLease {
  names(): Iterable<string>;
  find(name: string): Table | undefined;
  /** Call it once no thread can be reading. */
  end(): void;
}

/** An engine's tables of data from JavaScript. */
export class RegisteredTables {
  isClosed = false;
  private readonly tables = new Map<string, RegisteredTable>();

  /** Copies the data, and then puts it in the place of any table of that name. */
  async register(heap: Heap, name: string, data: object, header: HeaderLike | undefined): Promise<void> {
    this.checkOpen();
    if (typeof name !== "string" || name === "") throw badArgument("A table's name must be a string that is not empty");
    if (typeof data !== "object" || data === null)
      throw badArgument(`The data for table ${name} must be rows, columns or an iterable`);
    const declared = header && toHeader(header);
    if (declared?.length === 0) throw badArgument(`The header of table ${name} has no columns`);
    const table = new RegisteredTable(heap, this);
    try {
      table.header = await load(data, declared, table);
      this.checkOpen();
    } catch (error) {
      table.release();
      throw error;
    }
    this.unregister(name);
    this.tables.set(name, table);
  }

  unregister(name: string): boolean {
    this.tables.get(name)?.release();
    return this.tables.delete(name);
  }

  lease(): TableLease {
    const held = new Map<string, RegisteredTable>();
    return {
      names: () => this.tables.keys(),
      find: (name) => {
        const table = held.get(name) ?? this.tables.get(name);
        if (table && !held.has(name)) {
          table.users++;
          held.set(name, table);
        }
        return table?.toTable();
      },
      end() {
        for (const table of held.values()) table.release();
        held.clear();
      },
    };
  }

  checkOpen(): void {
    if (this.isClosed) throw new MillraceError("QUERY_WAS_CANCELLED", "The engine is closed");
  }

  /** Forgets every table. Their memory goes with the heap. */
  close(): void {
    this.isClosed = true;
    this.tables.clear();
  }
}

function badArgument(message: string): MillraceError {
  return new MillraceError("BAD_ARGUMENTS", message);
}
