// Entries of a hash table in a file: the entries, and then the bytes of their strings and buffers.
import { type Account, readSpill, type SpillPlace, writeSpill } from "@millrace/chunk/internal";
import { columnsModule, kernelsOf, spillingModule } from "@millrace/kernels/internal";

/** What must be known of an entry to move it. */
export interface EntryShape {
  readonly bytes: number;
  readonly viewOffsets: readonly number[];
  readonly bufferOffsets: readonly number[];
}

/** Returns where they went, and how many bytes they take there. */
export function writeEntries(
  account: Account,
  { bytes, viewOffsets, bufferOffsets }: EntryShape,
  entries: number,
  count: number,
): SpillPlace & { readonly size: number } {
  const kernels = kernelsOf(spillingModule, account.heap);
  let size = count * bytes;
  if (viewOffsets.length + bufferOffsets.length === 0) return { ...writeSpill(account, entries, size), size };

  for (const offset of viewOffsets) size += kernels.measureStrings(entries + offset, bytes, count);
  for (const offset of bufferOffsets) size += kernels.measureBuffers(entries + offset, bytes, count);
  return account.scoped(() => {
    const piece = account.temporary(size);
    kernelsOf(columnsModule, account.heap).copy(piece, entries, count * bytes);
    let used = count * bytes;
    for (const offset of viewOffsets) used = kernels.freezeStrings(piece + offset, bytes, count, piece, used);
    for (const offset of bufferOffsets) used = kernels.freezeBuffers(piece + offset, bytes, count, piece, used);
    return { ...writeSpill(account, piece, size), size };
  });
}

/** Returns a temporary block that starts with the entries, and holds all that they point to. */
export function readEntries(
  account: Account,
  shape: EntryShape,
  place: SpillPlace,
  size: number,
  count: number,
): number {
  const { thawStrings, thawBuffers } = kernelsOf(spillingModule, account.heap);
  const piece = readSpill(account, place, size);
  for (const offset of shape.viewOffsets) thawStrings(piece + offset, shape.bytes, count, piece);
  for (const offset of shape.bufferOffsets) thawBuffers(piece + offset, shape.bytes, count, piece);
  return piece;
}
