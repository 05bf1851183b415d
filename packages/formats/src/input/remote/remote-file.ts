// A remote file is read through a local copy of its full size, whose holes are filled as their bytes are needed.
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { copyError } from "../file-errors.js";
import { get, networkError, type Reply } from "./http.js";
import type { WebAddress } from "./web-address.js";

/** One version of a file whose server answers range requests, as plain data. */
export interface RemoteFile extends WebAddress {
  readonly plainCopy: string;
  readonly size: number;
  readonly version: string;
  /** The copy has the bytes from here to its end from the start. */
  readonly fetchedFrom: number;
}

/** Fills the copy between two offsets. Several threads may do so at once, even for the same bytes. */
export async function fetchRange(
  file: RemoteFile,
  start: number,
  wantedEnd: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  const end = Math.min(wantedEnd, file.fetchedFrom);
  if (start >= end) return;
  const reply = await get(file, signal, `${start}-${end - 1}`);
  const { content, version } = reply;
  const part = typeof content === "object" ? content : undefined;
  const hasChanged = version !== file.version || (part !== undefined && part.fileSize !== file.size);
  if (!hasChanged && part?.start === start && part.end === end) return storePart(file, start, reply);
  await reply.discard();
  if (hasChanged) throw networkError(file, signal, "FILE_CHANGED_DURING_READ", "it changed while it was being read");
  throw networkError(
    file,
    signal,
    "HTTP_RANGE_NOT_SATISFIABLE",
    "the server did not send the range that was asked for",
  );
}

export async function storePart({ path, plainCopy }: RemoteFile, start: number, { body }: Reply): Promise<void> {
  const fail = (error: unknown): never => {
    throw copyError(path, dirname(plainCopy), error);
  };
  // This never creates the file, which is removed when its statement ends.
  const copy = await open(plainCopy, "r+").catch(fail);
  try {
    let position = start;
    for await (const bytes of body) {
      for (let stored = 0; stored < bytes.length; ) {
        const { bytesWritten } = await copy.write(bytes, stored, bytes.length - stored, position).catch(fail);
        stored += bytesWritten;
        position += bytesWritten;
      }
    }
  } finally {
    await copy.close();
  }
}
