import { deserialize, serialize } from "node:v8";
import { Hash } from "./hash.js";

/**
 * Stands in for `node:v8`. V8 encodes one value in several ways, depending on how warm the code that made it was, and
 * a schedule must give the same memory every time. So the encoding stays here, and the heap gets a hash of the value.
 */
export class StableClones {
  private readonly encodings = new Map<number, Buffer>();

  readonly serialize = (value: unknown): Buffer => {
    const hash = new Hash();
    hash.addText(JSON.stringify(value, (_, part) => (typeof part === "bigint" ? `${part}n` : part)));
    this.encodings.set(hash.key, serialize(value));
    return Buffer.from(Float64Array.of(hash.key).buffer);
  };

  readonly deserialize = (bytes: Buffer): unknown => deserialize(this.encodings.get(bytes.readDoubleLE())!);

  clear(): void {
    this.encodings.clear();
  }
}
