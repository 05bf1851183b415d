import { type Field, type Header, typeName } from "@millrace/chunk";
import {
  type Chunk,
  type Column,
  childTypes,
  LIST_BYTES,
  LIST_LENGTH,
  NO_NULLS,
  type RowSet,
  widthOf,
} from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels";
import { BlockWriter, joinStrings, packLists } from "../columnar/block-writer.js";
import { columnarModule } from "../generated/columnar.js";
import { FramingWriter } from "../output/framing-writer.js";
import type { Piece } from "../output/text-chunk.js";

/** Writes a block of ClickHouse's Native format for each chunk. */
export class NativeWriter extends BlockWriter {
  static readonly kind = "NativeWriter";

  protected encode({ rows, columns }: RowSet): Piece[] {
    const fields = this.input.header.flatMap((field, i) => [
      ...nameAndType(field),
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
    const data =
      type.kind === "String"
        ? joinStrings(account, column, rows, true)
        : { address: values, length: rows * widthOf(type) };
    if (!type.nullable) return [data];
    return [nulls === NO_NULLS ? new Uint8Array(rows) : { address: nulls, length: rows }, data];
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
