import { type FileHandle, open, stat } from "node:fs/promises";
import { MillraceError } from "@millrace/chunk";
import { notImplemented } from "@millrace/chunk/internal";
import { LOOKAHEAD_BYTES, toUtf8 } from "./encoding.js";
import { fileError, fileShrank, quoted, READ_FLAGS, type TextFile } from "./text-file.js";

/** A regular file that is open for a look at its contents, without blocking the event loop. */
export class InputFile {
  static async open(path: string, signal: AbortSignal | undefined): Promise<InputFile> {
    const fail = (error: unknown): never => {
      throw fileError(path, error);
    };
    const stats = await stat(path).catch(fail);
    if (stats.isDirectory()) throw new MillraceError("CANNOT_OPEN_FILE", `${quoted(path)} is a folder, not a file`);
    if (!stats.isFile()) throw notImplemented(`Reading a pipe or a device, such as ${quoted(path)},`);
    return new InputFile(path, stats.size, await open(path, READ_FLAGS).catch(fail), signal);
  }

  private constructor(
    readonly path: string,
    readonly size: number,
    private readonly handle: FileHandle,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** The bytes between two offsets, as far as the file has them. */
  async bytes(from: number, to: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(Math.max(0, Math.min(to, this.size) - from));
    for (let filled = 0; filled < bytes.length; ) {
      const { bytesRead } = await this.handle
        .read(bytes, filled, bytes.length - filled, from + filled)
        .catch((error) => {
          throw fileError(this.path, error);
        });
      if (bytesRead === 0) throw fileShrank(this.path);
      filled += bytesRead;
    }
    if (this.signal?.aborted) throw new MillraceError("QUERY_WAS_CANCELLED", "Query was cancelled");
    return bytes;
  }

  /** The text between two offsets, as UTF-8. */
  async text({ encoding, end }: TextFile, from: number, to: number): Promise<Buffer> {
    return toUtf8(await this.bytes(from, Math.min(to + LOOKAHEAD_BYTES, end)), Math.min(to, end) - from, encoding);
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
