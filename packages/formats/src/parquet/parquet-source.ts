import type { DataType } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  type Column,
  childTypes,
  type Failure,
  isNested,
  type RowSet,
} from "@millrace/chunk/internal";
import { type GeneratedRows, Source } from "@millrace/graph/internal";
import { quoted } from "../input/file-errors.js";
import type { FileLocation } from "../input/file-reader.js";
import type { RemoteFile } from "../input/remote/remote-file.js";
import { ByteSource } from "./byte-source.js";
import type { RowGroup, Span } from "./footer.js";
import { GroupReader, type Reading } from "./group-reader.js";
import { located } from "./limits.js";
import { GroupFetcher } from "./remote.js";

/** The rows of a row group that a source claims at once. */
export interface Slice extends Span {
  readonly group: number;
}

export interface ParquetFile extends FileLocation {
  readonly remote?: RemoteFile | undefined;
}

export interface ParquetSourceOptions extends Reading {
  readonly file: ParquetFile;
  readonly rowGroups: readonly RowGroup[];
  readonly slices: readonly Slice[];
  readonly chunkRows: number;
  readonly isSequenced: boolean;
}

/** One stream of a Parquet file. It is pinned, since its cursors and decoded pages are objects of one thread. */
export class ParquetSource extends Source<ParquetSourceOptions> {
  static readonly kind = "ParquetSource";
  /** The streams share the number of the next slice. */
  static readonly SHARED_BYTES = 4;
  private readonly pages = this.state.block();
  private readonly source = new ByteSource(this.options.file);
  private readonly fetcher =
    this.options.file.remote &&
    new GroupFetcher(this.account, this.source, this.options.file.remote, this.options.boundsTests);
  private reader: GroupReader | undefined;
  private range = 0;
  private chunksSent = 0;
  /** What is left of the claimed slice. */
  private left: Slice | undefined;

  protected generate(): GeneratedRows | Failure | undefined {
    const { slices, isSequenced, file } = this.options;
    if (!this.left) {
      this.range = Atomics.add(this.account.heap.i32, this.context.shared >>> 2, 1);
      this.left = slices[this.range];
      this.chunksSent = 0;
      if (!this.left) return undefined;
    }
    const arrival = this.fetcher?.fetch(this.options.rowGroups[this.left.group]!);
    if (arrival) return void this.waitFor(arrival);
    const place = { range: this.range, index: this.chunksSent++ };
    try {
      const before = this.source.bytesRead;
      const rows = this.nextRows(this.left);
      const sequence = isSequenced ? { ...place, last: !this.left } : undefined;
      return { ...rows, sequence, bytesRead: this.source.bytesRead - before };
    } catch (cause) {
      const error = located(cause, `Cannot read ${quoted(file.path)}, row group ${slices[this.range]!.group + 1}`);
      if (!isSequenced) throw error;
      return this.failure(error, { ...place, last: true });
    }
  }

  override dispose(): void {
    this.fetcher?.stop();
    this.source.close();
  }

  private nextRows(slice: Slice): RowSet {
    const { account, options } = this;
    if (!this.reader) {
      this.reader = new GroupReader(account, this.source, options);
      this.pages.adopt(this.reader.address);
    }
    const { found, end } = this.reader.read(options.rowGroups[slice.group]!, slice, options.chunkRows);
    this.left = end < slice.end ? { ...slice, start: end } : undefined;
    return found ?? { rows: 0, columns: this.output.header.map(({ type }) => emptyColumn(account, type)) };
  }
}

function emptyColumn(account: Account, type: DataType): Column {
  const children = isNested(type) ? childTypes(type).map((child) => emptyColumn(account, child)) : undefined;
  return { ...allocateColumn(account, type, 0), children };
}
