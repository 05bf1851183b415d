import { FileReader } from "../input/file-reader.js";
import type { Span } from "./footer.js";

/** One thread's access to the file. Every read that a scan makes goes through here. */
export class ByteSource extends FileReader {
  bytesRead = 0;

  read({ start, end }: Span): Buffer {
    const bytes = Buffer.allocUnsafe(end - start);
    this.readInto(bytes, start);
    return bytes;
  }

  readInto(target: Uint8Array, start: number): void {
    this.fill(target, start);
    this.bytesRead += target.length;
  }
}
