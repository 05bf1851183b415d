import { closeSync, openSync, readSync } from "node:fs";
import { fileError, fileShrank, READ_FLAGS } from "../input/text-file.js";
import type { Span } from "./footer.js";

/** One thread's access to the file. Every read that a scan makes goes through here. */
export class ByteSource {
  private descriptor: number | undefined;
  bytesRead = 0;

  constructor(private readonly path: string) {}

  read({ start, end }: Span): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    this.readInto(bytes, start);
    return bytes;
  }

  readInto(target: Uint8Array, start: number): void {
    for (let filled = 0; filled < target.length; ) {
      const bytes = this.readSome(target.subarray(filled), start + filled);
      if (bytes === 0) throw fileShrank(this.path);
      filled += bytes;
    }
    this.bytesRead += target.length;
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private readSome(target: Uint8Array, start: number): number {
    try {
      this.descriptor ??= openSync(this.path, READ_FLAGS);
      return readSync(this.descriptor, target, 0, target.length, start);
    } catch (error) {
      throw fileError(this.path, error);
    }
  }
}
