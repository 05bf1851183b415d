import { closeSync, openSync, readSync } from "node:fs";
import { MillraceError } from "@millrace/chunk";
import { type Account, notImplemented } from "@millrace/chunk/internal";
import { InputFile } from "../input/input-file.js";
import type { OpenOptions } from "../input/input-format.js";
import { fileError, fileShrank, quoted, READ_FLAGS } from "../input/text-file.js";

/** A file as plain data. */
export interface SizedFile {
  readonly path: string;
  readonly size: number;
}

/** Some bytes in a temporary block. */
export interface Span {
  readonly address: number;
  readonly length: number;
}

export function ensure(isSound: unknown, problem: string): asserts isSound {
  if (!isSound) throw new MillraceError("INCORRECT_DATA", `The data is damaged: ${problem}`);
}

/** Says which file an error is about. */
export function inFile({ path }: SizedFile, error: unknown): unknown {
  const isDamage = error instanceof MillraceError && /^(INCORRECT_DATA|CANNOT_DECOMPRESS)$/.test(error.code);
  return isDamage ? new MillraceError(error.code, `Cannot read ${quoted(path)}. ${error.message}`) : error;
}

/** Bytes in a file, which it opens on first use, or in memory. It checks every range, and blocks this thread. */
export class ByteSource {
  readonly size: number;
  private descriptor: number | undefined;

  constructor(private readonly origin: SizedFile | Uint8Array) {
    this.size = "path" in origin ? origin.size : origin.length;
  }

  bytes(offset: number, length: number): Buffer {
    this.check(offset, length);
    return this.fill(Buffer.allocUnsafe(length), offset);
  }

  load(account: Account, offset: number, length: number): Span {
    this.check(offset, length);
    const address = account.temporary(length);
    this.fill(account.heap.u8.subarray(address, address + length), offset);
    return { address, length };
  }

  check(offset: number, length: number): void {
    ensure(offset >= 0 && length >= 0 && offset + length <= this.size, "it ends too soon");
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private fill(target: Buffer, offset: number): Buffer {
    const { origin } = this;
    if (!("path" in origin)) {
      target.set(origin.subarray(offset, offset + target.length));
      return target;
    }
    for (let filled = 0, count = 0; filled < target.length; filled += count) {
      try {
        this.descriptor ??= openSync(origin.path, READ_FLAGS);
        count = readSync(this.descriptor, target, filled, target.length - filled, offset + filled);
      } catch (error) {
        throw fileError(origin.path, error);
      }
      if (count === 0) throw fileShrank(origin.path);
    }
    return target;
  }
}

/** Runs `inspect` on a file that declares its own columns. */
export async function inspectFile<T>(
  path: string,
  { signal, structure }: OpenOptions,
  inspect: (source: ByteSource, file: SizedFile) => T | Promise<T>,
): Promise<T> {
  if (structure) throw notImplemented("A structure for an Arrow or Native file");
  const opened = await InputFile.open(path, signal);
  await opened.close();
  const file = { path, size: opened.size };
  const source = new ByteSource(file);
  try {
    return await inspect(source, file);
  } catch (error) {
    throw inFile(file, error);
  } finally {
    source.close();
  }
}
