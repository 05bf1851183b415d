// Thrift's compact protocol. Every read is checked, so the work done is bounded by the size of the input.
import { check, damaged } from "./limits.js";

const MAX_DEPTH = 32;
const [STOP, TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, SET, MAP, STRUCT] = Array(13).keys();

type Value = boolean | number | Buffer | Struct | readonly Value[];

/** Fields by number. Asking for one that is missing, or of another type, is an error. */
export class Struct {
  constructor(private readonly fields: ReadonlyMap<number, Value>) {}

  has(id: number): boolean {
    return this.fields.has(id);
  }

  equals(id: number, value: number): boolean {
    return this.fields.get(id) === value;
  }

  flag(id: number, fallback?: boolean): boolean {
    return asFlag(this.fields.get(id) ?? fallback);
  }

  /** A size, an offset or a member of an enumeration. */
  count(id: number, fallback?: number): number {
    return asCount(this.fields.get(id) ?? fallback);
  }

  bytes(id: number): Buffer {
    return asBytes(this.fields.get(id));
  }

  struct(id: number): Struct {
    return asStruct(this.fields.get(id));
  }

  list<T>(id: number, as: (value: unknown) => T): T[] {
    const value = this.fields.get(id);
    check(Array.isArray(value), "the metadata lacks a list");
    return value.map(as);
  }
}

export function asFlag(value: unknown): boolean {
  check(typeof value === "boolean", "the metadata lacks a flag");
  return value;
}

export function asCount(value: unknown): number {
  check(typeof value === "number" && Number.isSafeInteger(value) && value >= 0, "the metadata has a bad number");
  return value;
}

export function asBytes(value: unknown): Buffer {
  check(value instanceof Buffer, "the metadata lacks a string");
  return value;
}

export function asStruct(value: unknown): Struct {
  check(value instanceof Struct, "the metadata lacks a structure");
  return value;
}

export class ThriftReader {
  position = 0;
  /** Whether it failed for want of more bytes. */
  isCutShort = false;

  constructor(private readonly input: Buffer) {}

  struct(depth = 0): Struct {
    const fields = new Map<number, Value>();
    for (let id = 0, tag = this.byte(); tag !== STOP; tag = this.byte()) {
      id = tag >> 4 ? id + (tag >> 4) : this.integer();
      const type = tag & 15;
      fields.set(id, type === TRUE || type === FALSE ? type === TRUE : this.value(type, depth + 1));
    }
    return new Struct(fields);
  }

  private value(type: number, depth: number): Value {
    check(depth <= MAX_DEPTH, "the metadata is nested too deeply");
    switch (type) {
      case TRUE:
      case FALSE:
        return this.byte() === TRUE;
      case BYTE:
        return this.byte();
      case I16:
      case I32:
      case I64:
        return this.integer();
      case DOUBLE:
        return this.take(8).readDoubleLE();
      case BINARY:
        return this.take(this.varint());
      case LIST:
      case SET: {
        const tag = this.byte();
        return this.repeat(tag >> 4 === 15 ? this.varint() : tag >> 4, () => this.value(tag & 15, depth + 1));
      }
      case MAP: {
        const count = this.varint();
        const types = count === 0 ? 0 : this.byte();
        return this.repeat(count, () => [this.value(types >> 4, depth + 1), this.value(types & 15, depth + 1)]);
      }
      case STRUCT:
        return this.struct(depth);
      default:
        throw damaged("the metadata has a field of no known type");
    }
  }

  private repeat(count: number, read: () => Value): Value[] {
    this.need(count);
    const values: Value[] = [];
    while (values.length < count) values.push(read());
    return values;
  }

  private integer(): number {
    const zigzag = this.varint();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  private varint(): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw damaged("the metadata has a number that is too long");
  }

  private byte(): number {
    this.need(1);
    return this.input[this.position++]!;
  }

  private take(bytes: number): Buffer {
    this.need(bytes);
    this.position += bytes;
    return this.input.subarray(this.position - bytes, this.position);
  }

  private need(bytes: number): void {
    this.isCutShort = bytes > this.input.length - this.position;
    check(!this.isCutShort, "the metadata is cut short");
  }
}
