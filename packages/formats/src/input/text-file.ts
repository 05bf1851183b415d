import { closeSync, constants, openSync, readSync } from "node:fs";
import { MillraceError } from "@millrace/chunk";
import type { Account } from "@millrace/chunk/internal";
import { type Encoding, LOOKAHEAD_BYTES, toUtf8 } from "./encoding.js";

/** The part of a file that holds text, as plain data. */
export interface TextFile {
  /** Absolute. */
  readonly path: string;
  readonly encoding: Encoding;
  /** Byte offsets. A byte-order mark lies before `start`. */
  readonly start: number;
  readonly end: number;
}

/** UTF-8 in a temporary block. */
export interface Text {
  readonly address: number;
  readonly length: number;
}

/** Opening a FIFO would otherwise wait for a writer. */
export const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

/** A path or a value inside a message, with control characters made harmless. */
export function quoted(text: string): string {
  const escaped = text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `'${escaped}'`;
}

export function fileError(path: string, cause: unknown): MillraceError {
  const code = cause instanceof Error && "code" in cause ? String(cause.code) : "unknown error";
  if (code === "ENOENT" || code === "ENOTDIR") {
    return new MillraceError("FILE_DOESNT_EXIST", `File ${quoted(path)} does not exist`, { cause });
  }
  const reason = code === "EACCES" ? "permission denied" : code;
  return new MillraceError("CANNOT_OPEN_FILE", `Cannot read file ${quoted(path)}: ${reason}`, { cause });
}

export function fileShrank(path: string): MillraceError {
  return new MillraceError("CANNOT_READ_ALL_DATA", `File ${quoted(path)} became shorter while it was being read`);
}

export function copyText(account: Account, bytes: Uint8Array): Text {
  const address = account.temporary(bytes.length);
  account.heap.u8.set(bytes, address);
  return { address, length: bytes.length };
}

/** Reads pieces of a text file into the heap, blocking this thread. It opens the file on first use. */
export class TextReader {
  private descriptor: number | undefined;

  constructor(
    private readonly account: Account,
    private readonly file: TextFile,
  ) {}

  /** The text between two offsets and, for `tailBytes`, after them. `ownLength` is the length without that tail. */
  read(from: number, to: number, tailBytes: number): Text & { readonly ownLength: number } {
    const { account, file } = this;
    const length = Math.min(to + tailBytes, file.end) - from;
    if (file.encoding === "utf-8") {
      const address = account.temporary(length);
      this.fill(account.heap.u8.subarray(address, address + length), from);
      return { address, length, ownLength: to - from };
    }
    const bytes = Buffer.allocUnsafe(Math.min(length + LOOKAHEAD_BYTES, file.end - from));
    this.fill(bytes, from);
    const own = toUtf8(bytes, to - from, file.encoding);
    const tail = toUtf8(bytes.subarray(to - from), length - (to - from), file.encoding);
    return { ...copyText(account, Buffer.concat([own, tail])), ownLength: own.length };
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private fill(target: Uint8Array, position: number): void {
    for (let filled = 0; filled < target.length; ) {
      let count: number;
      try {
        this.descriptor ??= openSync(this.file.path, READ_FLAGS);
        count = readSync(this.descriptor, target, filled, target.length - filled, position + filled);
      } catch (error) {
        throw fileError(this.file.path, error);
      }
      if (count === 0) throw fileShrank(this.file.path);
      filled += count;
    }
  }
}
