import { type Header, typeName } from "@millrace/chunk";
import type { Compression } from "../../codecs/compress.js";
import { TYPES_KEY } from "../exact-types.js";
import { MAGIC } from "../footer.js";
import type { ColumnChunkSummary } from "./column-chunk.js";
import { ENCODING } from "./pages.js";
import { type Leaf, schemaOf } from "./schema.js";
import { binary, i32, i64, list, struct, type Thrift } from "./thrift.js";

const CODEC: Readonly<Record<Compression, number>> = { none: 0, snappy: 1, gzip: 2 };
const FILE = { version: 1, schema: 2, rows: 3, rowGroups: 4, keyValues: 5, createdBy: 6, columnOrders: 7 } as const;
const ROW_GROUP = { columns: 1, rawBytes: 2, rows: 3, offset: 5, storedBytes: 6 } as const;
const COLUMN_CHUNK = { offset: 2, metadata: 3 } as const;
const COLUMN = {
  ...{ type: 1, encodings: 2, path: 3, codec: 4, entries: 5, rawBytes: 6, storedBytes: 7 },
  ...{ dataOffset: 9, dictionaryOffset: 11, statistics: 12 },
} as const;
const STATISTICS = { nulls: 3, greatest: 5, least: 6 } as const;
/** Says that bounds follow the order of the column's type, without which readers ignore them. */
const ORDER_OF_TYPE = struct({ 1: struct() });

export interface RowGroupSummary {
  readonly rows: number;
  readonly columns: readonly ColumnChunkSummary[];
}

/** Gathers a file's metadata from its row groups, which lie end to end after the magic. */
export class Footer {
  private readonly schema;
  private readonly rowGroups: Thrift[] = [];
  private rows = 0;
  private offset = MAGIC.length;

  constructor(
    private readonly header: Header,
    private readonly compression: Compression,
  ) {
    this.schema = schemaOf(header);
  }

  add({ rows, columns }: RowGroupSummary): void {
    const start = this.offset;
    const chunks = columns.map((column, position) => this.place(column, this.schema.leaves[position]!));
    this.rows += rows;
    this.rowGroups.push(
      struct({
        [ROW_GROUP.columns]: list(chunks),
        [ROW_GROUP.rawBytes]: i64(columns.reduce((sum, { rawBytes }) => sum + rawBytes, 0)),
        [ROW_GROUP.rows]: i64(rows),
        [ROW_GROUP.offset]: i64(start),
        [ROW_GROUP.storedBytes]: i64(this.offset - start),
      }),
    );
  }

  /** The end of the file: the metadata, its length and the magic. */
  encode(): Buffer[] {
    const types = JSON.stringify(this.header.map(({ type }) => typeName(type)));
    const { bytes } = struct({
      [FILE.version]: i32(2),
      [FILE.schema]: list(this.schema.elements),
      [FILE.rows]: i64(this.rows),
      [FILE.rowGroups]: list(this.rowGroups),
      [FILE.keyValues]: list([struct({ 1: binary(TYPES_KEY), 2: binary(types) })]),
      [FILE.createdBy]: binary("Millrace"),
      [FILE.columnOrders]: list(this.schema.leaves.map(() => ORDER_OF_TYPE)),
    });
    const length = Buffer.alloc(4);
    length.writeUInt32LE(bytes.length);
    return [Buffer.from(bytes), length, Buffer.from(MAGIC)];
  }

  private place(column: ColumnChunkSummary, leaf: Leaf): Thrift {
    const { dictionaryBytes, storedBytes } = column;
    const [least, greatest] = column.bounds?.map(binary) ?? [];
    const start = this.offset;
    this.offset += storedBytes;
    const encodings = [ENCODING.plain, ENCODING.hybrid, ...(dictionaryBytes > 0 ? [ENCODING.dictionary] : [])];
    const metadata = struct({
      [COLUMN.type]: i32(leaf.physical),
      [COLUMN.encodings]: list(encodings.map(i32)),
      [COLUMN.path]: list(leaf.path.map(binary)),
      [COLUMN.codec]: i32(CODEC[this.compression]),
      [COLUMN.entries]: i64(column.entries),
      [COLUMN.rawBytes]: i64(column.rawBytes),
      [COLUMN.storedBytes]: i64(storedBytes),
      [COLUMN.dataOffset]: i64(start + dictionaryBytes),
      [COLUMN.dictionaryOffset]: dictionaryBytes > 0 ? i64(start) : undefined,
      [COLUMN.statistics]: struct({
        [STATISTICS.nulls]: i64(column.nulls),
        [STATISTICS.least]: least,
        [STATISTICS.greatest]: greatest,
      }),
    });
    return struct({ [COLUMN_CHUNK.offset]: i64(0), [COLUMN_CHUNK.metadata]: metadata });
  }
}
