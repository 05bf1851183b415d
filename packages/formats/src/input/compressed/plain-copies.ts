import { createWriteStream } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { MillraceError } from "@millrace/chunk";
import { cancellation } from "@millrace/chunk/internal";
import { PrivateFolder } from "../../temporary/private-folder.js";
import { copyError } from "../file-errors.js";
import { InputFile } from "../input-file.js";
import type { OpenOptions } from "../input-format.js";
import { compressionOf, decompressed } from "./compression.js";

const OWNER_ONLY = 0o600;
/** Decoding goes on while this much waits to be written. */
const BUFFERED_BYTES = 4 * 2 ** 20;

/** Bytes that can only be read in order, and once. */
export interface Streamed {
  /** Tells them from the statement's other inputs. */
  readonly key: string;
  open(): Promise<AsyncIterable<Uint8Array>>;
}

/** One statement's compressed and streamed inputs, as plain files in a private folder, since readers need to seek. */
export class PlainCopies {
  private folder: PrivateFolder | undefined;
  private readonly copies = new Map<string, string>();
  private filesMade = 0;

  constructor(private readonly chosenFolder?: string) {}

  /** Most statements copy nothing, and need not ask the system. */
  private get temporaryFolder(): string {
    return this.chosenFolder ?? tmpdir();
  }

  /**
   * The path of the file's copy, if it needs one. A second plan of the statement finds the same one. With `streamed`, the
   * bytes come from there, and `path` only names them.
   */
  async of(
    path: string,
    { format, signal }: Pick<OpenOptions, "format" | "signal">,
    streamed?: Streamed,
  ): Promise<string | undefined> {
    const key = streamed?.key ?? path;
    if (this.has(key)) return this.copies.get(key);
    let plainCopy = streamed && (await this.write(path, await streamed.open(), signal));
    const input = await InputFile.open(path, { plainCopy, signal });
    try {
      const compression = await compressionOf(input, format);
      if (compression) plainCopy = await this.write(path, decompressed(input, compression), signal);
    } finally {
      await input.close();
    }
    if (plainCopy) this.copies.set(key, plainCopy);
    return plainCopy;
  }

  has(key: string): boolean {
    return this.copies.has(key);
  }

  async remove(): Promise<void> {
    const { folder } = this;
    if (folder === undefined) return;
    this.folder = undefined;
    this.copies.clear();
    await folder.remove();
  }

  /** Makes a new file of these bytes, and gives its path. */
  async write(path: string, bytes: AsyncIterable<Uint8Array>, signal: AbortSignal | undefined): Promise<string> {
    try {
      this.folder ??= new PrivateFolder(this.temporaryFolder);
      const copy = join(this.folder.path, String(this.filesMade++));
      const file = createWriteStream(copy, { flags: "wx", mode: OWNER_ONLY, highWaterMark: BUFFERED_BYTES });
      // After a failure the file may still be being made, and must not appear while the folder is removed.
      const closed = new Promise<void>((resolve) => file.once("close", resolve));
      await pipeline(bytes, file, { signal }).finally(() => closed);
      return copy;
    } catch (error) {
      if (signal?.aborted) throw cancellation(signal.reason);
      throw error instanceof MillraceError ? error : copyError(path, this.temporaryFolder, error);
    }
  }
}
