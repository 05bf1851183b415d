import { type Header, toHeader } from "@millrace/chunk";
import {
  type Chunk,
  type Heap,
  MAX_INLINE_BYTES,
  VIEW_ADDRESS,
  VIEW_BYTES,
  VIEW_LENGTH,
  VIEW_PREFIX,
} from "@millrace/chunk/internal";

/** The header of formatted output. A chunk's text is its rows, end to end. */
export const TEXT_HEADER: Header = toHeader({ text: "String" });

/** A string's bytes, where they lie in the heap. */
export function borrowString(heap: Heap, view: number): Buffer {
  const length = heap.u32[(view + VIEW_LENGTH) >>> 2]!;
  const start = length <= MAX_INLINE_BYTES ? view + VIEW_PREFIX : heap.u32[(view + VIEW_ADDRESS) >>> 2]!;
  return heap.u8.subarray(start, start + length);
}

/** A private copy of the text in a chunk that an output format made. It may be empty. */
export function bytesOfChunk({ account, rows, columns }: Chunk): Uint8Array {
  const { values } = columns[0]!;
  const pages = Array.from({ length: rows }, (_, row) => borrowString(account.heap, values + row * VIEW_BYTES));
  // Not from Node's pool, whose `buffer` holds other people's bytes and cannot be transferred.
  const bytes = Buffer.allocUnsafeSlow(pages.reduce((sum, page) => sum + page.length, 0));
  let copied = 0;
  for (const page of pages) {
    bytes.set(page, copied);
    copied += page.length;
  }
  return bytes;
}
