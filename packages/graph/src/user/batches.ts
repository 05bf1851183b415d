import type { BatchLike, Header } from "@millrace/chunk";
import { type Account, isArray, isBatch, type RowSet, splitBatch, writeBatch } from "@millrace/chunk/internal";

/** A user's batch may be of any size, but a chunk should fit in a core's cache. */
export const CHUNK_ROWS = 65_536;

/** Tells a batch from a row object. */
export function isBatchLike(header: Header, value: unknown): value is BatchLike {
  if (typeof value !== "object" || value === null) return false;
  return Array.isArray(value) || isBatch(value) || header.some(({ name }) => isArray(Reflect.get(value, name)));
}

/** Copies a batch into the heap, one chunk's rows at each step. Only the last can have fewer than CHUNK_ROWS. */
export function* chunksOf(account: Account, header: Header, batch: BatchLike): Generator<RowSet, void> {
  for (const part of splitBatch(header, batch, CHUNK_ROWS)) yield writeBatch(account, header, part);
}
