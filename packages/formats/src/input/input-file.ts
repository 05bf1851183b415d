import { type FileHandle, open, stat } from "node:fs/promises";
import { MillraceError } from "@millrace/chunk";
import { cancellation, notImplemented } from "@millrace/chunk/internal";
import { LOOKAHEAD_BYTES, toUtf8 } from "./encoding.js";
import { fileError, fileShrank, quoted } from "./file-errors.js";
import { READ_FLAGS } from "./file-reader.js";
import type { OpenOptions } from "./input-format.js";
import type { TextFile } from "./text-file.js";

const STREAMED_BYTES = 256 * 1024;

/** A regular file that is open for a look at its contents, without blocking the event loop. */
export class InputFile {
  static async open(
    path: string,
    { plainCopy, signal }: Pick<OpenOptions, "plainCopy" | "signal">,
  ): Promise<InputFile> {
    const fail = (error: unknown): never => {
      throw fileError(path, error);
    };
    const stats = await stat(plainCopy ?? path).catch(fail);
    if (stats.isDirectory()) throw new MillraceError("CANNOT_OPEN_FILE", `${quoted(path)} is a folder, not a file`);
    if (!stats.isFile()) throw notImplemented(`Reading a pipe or a device, such as ${quoted(path)},`);
    return new InputFile(path, plainCopy, stats.size, await open(plainCopy ?? path, READ_FLAGS).catch(fail), signal);
  }

  private constructor(
    readonly path: string,
    readonly plainCopy: string | undefined,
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
    if (this.signal?.aborted) throw cancellation(this.signal.reason);
    return bytes;
  }

  /** The same bytes, a piece at a time. */
  async *pieces(from: number, to: number): AsyncGenerator<Buffer, void> {
    for (let at = from; at < to; at += STREAMED_BYTES) yield await this.bytes(at, Math.min(at + STREAMED_BYTES, to));
  }

  /** The text between two offsets, as UTF-8. */
  async text({ encoding, end }: TextFile, from: number, to: number): Promise<Buffer> {
    return toUtf8(await this.bytes(from, Math.min(to + LOOKAHEAD_BYTES, end)), Math.min(to, end) - from, encoding);
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}
