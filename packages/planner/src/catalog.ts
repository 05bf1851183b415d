import type { DataType, Header } from "@millrace/chunk";
import type { Scalar } from "@millrace/chunk/internal";
import type { Expr } from "@millrace/functions";
import type { Pipe } from "@millrace/graph";
import type { ColumnDefinition, ViewDefinition } from "./definition.js";

export interface ReadRequest {
  /** Positions in the table's header, in the order wanted. With none, chunks carry only their row counts. */
  readonly columns: readonly number[];
  /** The most streams to make. */
  readonly streams: number;
  /** The most rows in a chunk. A source makes smaller ones where they suit the cache better. */
  readonly maxBlockRows: number;
  /** Whether chunks must carry their place in the table's order, for an OrderedMerge. */
  readonly isSequenced: boolean;
  /** No more than this many rows from the start will be used. */
  readonly limit?: number | undefined;
  /** A condition over `columns` that every row used will pass. The table may leave out rows that fail it. */
  readonly filter?: Expr | undefined;
}

/** Something that a query can read. */
export interface Table {
  /** The name of the step that reads it, such as `ReadFromFile`. */
  readonly stepName: string;
  readonly header: Header;
  /** Columns that a query can name but `*` leaves out. Their positions follow those of the header. */
  readonly virtualColumns?: Header | undefined;
  /** As they were declared, if they were. The planner computes those that are ALIAS. */
  readonly columns?: readonly ColumnDefinition[] | undefined;
  /** The most rows that it can give, where that is known without reading it. */
  readonly maxRows?: number | undefined;
  /** Otherwise a guess at how many it has, for choosing the order of joins. */
  readonly estimatedRows?: number | undefined;
  /** Its rows have no order, so it never numbers its chunks. */
  readonly isUnordered?: boolean | undefined;
  read(request: ReadRequest): Pipe;
}

/** The value of one argument of a table function. */
export interface TableArgument {
  readonly type: DataType;
  readonly value: Scalar;
}

/** How the planner finds tables. `table` and `tableFunction` throw a `MillraceError` for a name that they do not know. */
export interface Catalog {
  readonly currentDatabase?: string | undefined;
  view?(database: string | undefined, name: string): ViewDefinition | undefined;
  table(database: string | undefined, name: string): Promise<Table>;
  tableFunction(name: string, args: readonly TableArgument[]): Promise<Table>;
}
