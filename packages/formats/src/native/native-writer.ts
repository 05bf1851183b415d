import { type Field, type Header, typeName } from "@millrace/chunk";
import {
  buildColumn,
  type Chunk,
  type Column,
  childTypes,
  LIST_BYTES,
  LIST_LENGTH,
  NO_NULLS,
  type RowSet,
  widthOf,
} from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels/internal";
import { BlockWriter, joinStrings, packLists } from "../columnar/block-writer.js";
import { exchangeUuids, joinFixed } from "../columnar/spelled.js";
import { columnarModule } from "../generated/columnar.js";
import { FramingWriter } from "../output/framing-writer.js";
import type { Piece } from "../output/text-chunk.js";
import { countLowCardinality, HAS_OWN_KEYS, VERSION } from "./low-cardinality.js";

const INDEX_BYTES = 4;

/** Writes a block of ClickHouse's Native format for each chunk. */
export class NativeWriter extends BlockWriter {
  static readonly kind = "NativeWriter";

  protected encode({ rows, columns }: RowSet): Piece[] {
    const fields = this.input.header.flatMap((field, i) => [
      ...nameAndType(field),
      words(...new Array<number>(countLowCardinality(field.type)).fill(VERSION)),
      ...this.piecesOf({ ...packLists(this.account, columns[i]!, rows), type: field.type }, rows),
    ]);
    return [leb128(columns.length), leb128(rows), ...fields];
  }

  private piecesOf(column: Column, rows: number): Piece[] {
    const { account } = this;
    const { type, values, nulls, children } = column;
    if (children?.length === 0) return [Buffer.alloc(rows, "0")];
    if (type.kind === "Tuple")
      return children!.flatMap((child, i) => this.piecesOf({ ...child, type: type.elements[i]! }, rows));
    if (children) {
      const ends = { address: account.temporary(8 * rows), length: 8 * rows };
      const total = kernelsOf(columnarModule, account.heap).writeEnds(
        ends.address,
        8,
        values + LIST_LENGTH,
        LIST_BYTES,
        rows,
      );
      return [ends, ...this.piecesOf({ ...children[0]!, type: childTypes(type)[0]! }, total)];
    }
    if (type.lowCardinality) return rows === 0 ? [] : this.lowCardinality(column, rows);
    const data = this.valuesOf(column, rows);
    if (!type.nullable) return [data];
    return [nulls === NO_NULLS ? new Uint8Array(rows) : { address: nulls, length: rows }, data];
  }

  /** Every row is a key of its own, after the default one, which also stands for NULL. */
  private lowCardinality(column: Column, rows: number): Piece[] {
    const { account } = this;
    const { u8, u32 } = account.heap;
    const indexes = { address: account.temporary(INDEX_BYTES * rows), length: INDEX_BYTES * rows };
    for (let row = 0; row < rows; row++)
      u32[(indexes.address >>> 2) + row] = column.nulls !== NO_NULLS && u8[column.nulls + row] ? 0 : row + 1;
    const first = buildColumn(account, column.type, 1, () => null);
    const keys = [this.valuesOf(first, 1), this.valuesOf(column, rows)];
    return [words(HAS_OWN_KEYS | Math.log2(INDEX_BYTES), rows + 1), ...keys, words(rows), indexes];
  }

  private valuesOf(column: Column, rows: number): Piece {
    const { account } = this;
    const { type, values } = column;
    if (type.kind === "String") return joinStrings(account, column, rows, true);
    if (type.kind === "FixedString") return joinFixed(account, values, rows, type.length);
    const address = type.kind === "UUID" ? exchangeUuids(account, values, rows).values : values;
    return { address, length: rows * widthOf(type) };
  }
}

/** A result without rows still has its names and types written. */
export class NativeEndWriter extends FramingWriter<Header> {
  static readonly kind = "NativeEndWriter";
  private hasRows = false;

  protected pass(chunk: Chunk): RowSet {
    this.hasRows = true;
    return chunk;
  }

  protected end(): Piece[] {
    const header = this.options;
    return this.hasRows ? [] : [leb128(header.length), leb128(0), ...header.flatMap(nameAndType)];
  }
}

function nameAndType({ name, type }: Field): Piece[] {
  return [name, typeName(type)].flatMap(prefixed);
}

function words(...values: number[]): Uint8Array {
  return new Uint8Array(BigUint64Array.from(values, BigInt).buffer);
}

function leb128(value: number): Uint8Array {
  const bytes = [];
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) bytes.push(rest | 0x80);
  return Uint8Array.of(...bytes, rest);
}

function prefixed(text: string): Piece[] {
  const bytes = Buffer.from(text);
  return [leb128(bytes.length), bytes];
}
