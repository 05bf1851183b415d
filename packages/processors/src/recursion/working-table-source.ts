import type { Header } from "@millrace/chunk";
import { Chunk, type RowSet } from "@millrace/chunk/internal";
import { Source } from "@millrace/graph/internal";
import { ChunkList } from "../buffering/chunk-list.js";

export interface WorkingTableOptions {
  /** The number that the table is published under. */
  readonly name: number;
  readonly header: Header;
  readonly columns: readonly number[];
}

/** Gives the rows that the last round of a recursive query made. */
export class WorkingTableSource extends Source<WorkingTableOptions> {
  static readonly kind = "WorkingTableSource";
  protected override readonly readsInput = false;
  /** The item that was last given. It is held, since the round may end, and the table be replaced, while this reads. */
  private readonly item = this.state.block();

  protected generate(): RowSet | undefined {
    const { account, item } = this;
    const { name, header, columns } = this.options;
    const { next } = new ChunkList(account, item.address || account.findPublished(name));
    if (next === 0) return undefined;
    account.retain(next);
    item.adopt(next);
    const chunk = new Chunk(account, new ChunkList(account, next).chunk, header);
    return { rows: chunk.rows, columns: columns.map((position) => chunk.columns[position]!) };
  }
}
