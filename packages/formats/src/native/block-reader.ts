import type { Field, Header } from "@millrace/chunk";
import {
  type Account,
  allocateColumn,
  buildColumn,
  type Column,
  dataType,
  MAX_CHUNK_ROWS,
  NO_NULLS,
  notImplemented,
  type RowSet,
  tupleColumn,
  widthOf,
  withOwners,
} from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { type ByteSource, ensure, type Span } from "../columnar/byte-source.js";
import {
  convertColumn,
  copyColumn,
  equalRanges,
  expandDictionary,
  listColumn,
  rangesFromEnds,
  stringColumn,
  withMask,
} from "../columnar/columns.js";
import { columnarModule } from "../generated/columnar.js";
import { type NativeType, parseNativeType } from "./native-type.js";

const MIN_WINDOW_BYTES = 1 << 16;
const UUID_BYTES = 16;
const MAX_NAME_BYTES = 1 << 22;
// The word before a LowCardinality column's keys: the log of the indexes' width, and flags.
const INDEX_WIDTH_MASK = 0xff;
const DICTIONARY_FLAGS = 0x300;
const HAS_OWN_KEYS = 0x200;

export interface Block extends RowSet {
  readonly header: Header;
  readonly bytes: number;
}

class WindowTooShort extends Error {}

/** The block at an offset, in temporaries. Nothing says how long it is, so the bytes read grow until it fits. */
export function readBlock(account: Account, source: ByteSource, offset: number, expectedBytes = 0): Block {
  const left = source.size - offset;
  for (let length = Math.max(MIN_WINDOW_BYTES, Math.ceil(1.25 * expectedBytes)); ; length *= 4) {
    try {
      return new BlockReader(account, source.load(account, offset, Math.min(length, left))).read();
    } catch (error) {
      if (!(error instanceof WindowTooShort)) throw error;
      ensure(length < left, "it ends too soon");
      account.sweep();
    }
  }
}

class BlockReader {
  private at: number;
  private readonly end: number;

  constructor(
    private readonly account: Account,
    private readonly window: Span,
  ) {
    this.at = window.address;
    this.end = window.address + window.length;
  }

  read(): Block {
    const [count, rows] = [this.leb128(), this.leb128()];
    ensure(count > 0, "a block has no columns");
    if (rows > MAX_CHUNK_ROWS) throw notImplemented(`A Native block of more than ${MAX_CHUNK_ROWS} rows`);
    const header: Field[] = [];
    const columns: Column[] = [];
    while (header.length < count) {
      const [name, native] = [this.text(), parseNativeType(this.text())];
      header.push({ name, type: native.type });
      if (rows > 0) this.prefixes(native);
      columns.push(this.column(native, rows));
    }
    return { header, rows, columns, bytes: this.at - this.window.address };
  }

  /** Each LowCardinality inside a column has its version written before any of the column's data. */
  private prefixes({ kind, parts }: NativeType): void {
    if (kind === "LowCardinality") ensure(this.word() === 1, "a LowCardinality column has an unknown version");
    for (const part of parts) this.prefixes(part);
  }

  private column(native: NativeType, rows: number): Column {
    const { account } = this;
    const { u8 } = account.heap;
    const { type, parts } = native;
    switch (native.kind) {
      case "plain":
        if (type.kind === "String") return this.strings(rows);
        if (type.kind === "Bool") return this.flags(rows);
        if (type.kind !== "Nothing") return copyColumn(account, type, this.take(rows * widthOf(type)), rows);
        this.take(rows);
        return buildColumn(account, type, rows, () => 0);
      case "Nullable": {
        const nulls = this.flags(rows).values;
        return withMask({ ...this.column(parts[0]!, rows), type }, nulls);
      }
      case "Tuple":
        if (parts.length === 0) this.take(rows);
        return tupleColumn(
          type,
          parts.map((part) => this.column(part, rows)),
        );
      case "list": {
        const address = this.take(8 * rows);
        const total = rows === 0 ? 0 : Number(u8.readBigUInt64LE(this.at - 8));
        const ranges = rangesFromEnds(account, { address, width: 8, count: rows, nulls: NO_NULLS }, 0, total);
        return listColumn(type, ranges, this.column(parts[0]!, total));
      }
      case "LowCardinality":
        return rows === 0 ? this.column(parts[0]!, 0) : this.lowCardinality(parts[0]!, rows);
      case "FixedString": {
        const data = this.take(rows * native.length);
        return stringColumn(account, equalRanges(account, native.length, rows), rows, data, this.window.address);
      }
      case "UUID": {
        const data = this.take(rows * UUID_BYTES);
        const half = (at: number): string => u8.readBigUInt64LE(at).toString(16).padStart(16, "0");
        const digits = (at: number): string => half(at) + half(at + 8);
        return buildColumn(account, type, rows, (row) =>
          digits(data + row * UUID_BYTES).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
        );
      }
      case "Enum": {
        const { width, names } = native;
        const data = this.take(rows * width);
        return buildColumn(account, type, rows, (row) => {
          const value = u8.readIntLE(data + row * width, width);
          // Zero stands under a NULL, whether or not it has a name.
          ensure(value === 0 || names.has(value), "an Enum has a value without a name");
          return names.get(value) ?? "";
        });
      }
    }
  }

  private lowCardinality(inner: NativeType, rows: number): Column {
    const { account } = this;
    const flags = this.word();
    const width = 2 ** (flags & INDEX_WIDTH_MASK);
    ensure(width <= 8 && (flags & DICTIONARY_FLAGS) === HAS_OWN_KEYS, "a LowCardinality column has unknown flags");
    const size = this.word();
    let keys = this.column(inner.kind === "Nullable" ? inner.parts[0]! : inner, size);
    if (inner.kind === "Nullable") {
      // The first key stands for NULL.
      const nulls = account.releaseLater(account.allocateZeroed(size + 1));
      account.heap.u8[nulls] = 1;
      keys = withMask({ ...keys, type: inner.type }, nulls);
    }
    ensure(this.word() === rows, "a LowCardinality column has a wrong length");
    const indexes = { address: this.take(rows * width), width, count: rows, nulls: NO_NULLS };
    return expandDictionary(account, inner.type, [{ column: keys, rows: size }], indexes);
  }

  private flags(count: number): Column {
    const column = convertColumn(this.account, dataType("Bool"), {
      address: this.take(count),
      width: 1,
      count,
      nulls: NO_NULLS,
    });
    ensure(column, "a flag is neither 0 nor 1");
    return column;
  }

  private strings(rows: number): Column {
    if (rows > this.end - this.at) throw new WindowTooShort();
    const column = allocateColumn(this.account, dataType("String"), rows);
    this.at =
      kernelsOf(columnarModule, this.account.heap).viewsFromPrefixed(column.values, this.at, this.end, rows) >>> 0;
    if (this.at === 0) throw new WindowTooShort();
    return withOwners(column, [this.window.address]);
  }

  private text(): string {
    const length = this.leb128();
    ensure(length <= MAX_NAME_BYTES, "a name is too long");
    return this.account.heap.u8.toString("utf8", this.take(length), this.at);
  }

  private leb128(): number {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      ensure(unit < 2 ** 32, "a length is too large");
      const byte = this.account.heap.u8[this.take(1)]!;
      value += (byte & 0x7f) * unit;
      if (byte < 0x80) return value;
    }
  }

  private word(): number {
    return Number(this.account.heap.u8.readBigUInt64LE(this.take(8)));
  }

  private take(bytes: number): number {
    if (bytes > this.end - this.at) throw new WindowTooShort();
    this.at += bytes;
    return this.at - bytes;
  }
}
