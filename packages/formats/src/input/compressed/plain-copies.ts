import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { MillraceError } from "@millrace/chunk";
import { fileError, quoted } from "../file-errors.js";
import { InputFile } from "../input-file.js";
import type { OpenOptions } from "../input-format.js";
import { compressionOf, decompressed } from "./compression.js";

const OWNER_ONLY = 0o600;
/** Decoding goes on while this much waits to be written. */
const BUFFERED_BYTES = 4 * 2 ** 20;

/** The folders of statements that have not ended, in case the process does first. */
const liveFolders = new Set<string>();

function removeLiveFolders(): void {
  for (const folder of liveFolders) rmSync(folder, { recursive: true, force: true });
}

/** One statement's compressed and streamed inputs, as plain files in a private folder, since readers need to seek. */
export class PlainCopies {
  private folder: string | undefined;
  private readonly copies = new Map<string, string>();
  private filesMade = 0;

  /**
   * The path of the file's copy, if it needs one. A second plan of the statement finds the same one. With `stream`, the
   * bytes come from there, and `path` only names them.
   */
  async of(
    path: string,
    { format, signal }: Pick<OpenOptions, "format" | "signal">,
    stream?: Readable,
  ): Promise<string | undefined> {
    if (this.copies.has(path)) return this.copies.get(path);
    if (stream?.readableDidRead || stream?.destroyed) {
      throw new MillraceError("BAD_ARGUMENTS", "The input can be read by only one statement");
    }
    let plainCopy = stream && (await this.write(path, stream, signal));
    const input = await InputFile.open(path, { plainCopy, signal });
    try {
      const compression = await compressionOf(input, format);
      if (compression) plainCopy = await this.write(path, decompressed(input, compression), signal);
    } finally {
      await input.close();
    }
    if (plainCopy) this.copies.set(path, plainCopy);
    return plainCopy;
  }

  async remove(): Promise<void> {
    const { folder } = this;
    if (folder === undefined) return;
    this.folder = undefined;
    this.copies.clear();
    await rm(folder, { recursive: true, force: true });
    liveFolders.delete(folder);
    if (liveFolders.size === 0) process.off("exit", removeLiveFolders);
  }

  private async write(
    path: string,
    bytes: AsyncIterable<Uint8Array>,
    signal: AbortSignal | undefined,
  ): Promise<string> {
    try {
      const copy = join(this.folder ?? this.makeFolder(), String(this.filesMade++));
      const file = createWriteStream(copy, { flags: "wx", mode: OWNER_ONLY, highWaterMark: BUFFERED_BYTES });
      // After a failure the file may still be being made, and must not appear while the folder is removed.
      const closed = new Promise<void>((resolve) => file.once("close", resolve));
      await pipeline(bytes, file, { signal }).finally(() => closed);
      return copy;
    } catch (error) {
      if (signal?.aborted) throw new MillraceError("QUERY_WAS_CANCELLED", "Query was cancelled");
      throw error instanceof MillraceError ? error : copyError(path, error);
    }
  }

  /** Only its owner can enter a folder that `mkdtemp` made. */
  private makeFolder(): string {
    this.folder = mkdtempSync(join(tmpdir(), "millrace-input-"));
    if (liveFolders.size === 0) process.on("exit", removeLiveFolders);
    liveFolders.add(this.folder);
    return this.folder;
  }
}

function copyError(path: string, cause: unknown): MillraceError {
  if (cause instanceof Error && "syscall" in cause && cause.syscall === "read") return fileError(path, cause);
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "unknown error";
  const isFull = code === "ENOSPC" || code === "EDQUOT";
  const problem = `${isFull ? "the disk is full" : code}. Set TMPDIR to use another folder`;
  const message = `Cannot make a plain copy of ${quoted(path)} in ${quoted(tmpdir())}: ${problem}`;
  return new MillraceError(isFull ? "NOT_ENOUGH_SPACE" : "CANNOT_WRITE_TO_FILE", message, { cause });
}
