// The few ways in which a database touches the disk.
import { type FileHandle, open } from "node:fs/promises";
import { MillraceError } from "@millrace/chunk";
import { isDiskFull, quoted } from "@millrace/formats/internal";

/** The code of an error from the operating system. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "syscall" in error && "code" in error ? String(error.code) : undefined;
}

/** Gives an error from the operating system a code of ours, and the path that it concerns. */
export async function writing<T>(path: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    const code = systemCode(cause);
    if (code === undefined) throw cause;
    const isFull = isDiskFull(code);
    const message = `Cannot write ${quoted(path)}: ${isFull ? "the disk is full" : code}`;
    throw new MillraceError(isFull ? "NOT_ENOUGH_SPACE" : "CANNOT_WRITE_TO_FILE", message, { cause });
  }
}

export async function withFile<T>(path: string, flags: string, action: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  try {
    return await action(file);
  } finally {
    await file.close();
  }
}

/** Makes the names in a folder last. Windows cannot open a folder, and journals its names unasked. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform !== "win32") await withFile(path, "r", (folder) => folder.sync());
}

export function readOnlyError(): MillraceError {
  return new MillraceError("READONLY", "The database was opened read-only");
}
