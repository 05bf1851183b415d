// Writing files whose columns all have their pages cut at the same rows. Such a run of rows is a granule.
import type { Header } from "@millrace/chunk";
import { type Account, type Chunk, type RowSet, sliceRows } from "@millrace/chunk/internal";
import { dataBytes } from "@millrace/kernels";
import { MAGIC } from "../footer.js";
import { type ColumnChunk, encodeColumnChunk, releasePages, type Steps } from "../write/column-chunk.js";
import { Footer, type RowGroupSummary } from "../write/footer.js";
import { schemaOf } from "../write/schema.js";

const PAGES = { compression: "snappy", isIndexed: true } as const;
/** Wide rows make shorter granules, so that a page stays about this small. */
const GRANULE_BYTES = 8 << 20;

export const GRANULAR_START = Buffer.from(MAGIC);

/** The chunk's lists must be packed, as `concatRows` leaves them. */
export function* encodeGranularGroup(
  account: Account,
  chunk: Chunk,
  maxGranuleRows: number,
): Steps<{ summary: RowGroupSummary; pages: Buffer[] }> {
  const { rows } = chunk;
  const step = Math.min(maxGranuleRows, Math.ceil((rows * GRANULE_BYTES) / dataBytes(account.heap, chunk)));
  const granules: RowSet[] = [];
  for (let row = 0; row < rows; row += step) granules.push(sliceRows(chunk, row, Math.min(step, rows - row)));
  const columns: ColumnChunk[] = [];
  for (const leaf of schemaOf(chunk.header).leaves) {
    const slices = granules.map((granule) => [{ rows: granule.rows, column: granule.columns[leaf.route[0]!]! }]);
    columns.push(yield* encodeColumnChunk(account, PAGES, leaf, slices));
  }
  const stored = columns.flatMap(({ pages }) => pages);
  const pages = stored.map(({ address, length }) => Buffer.from(account.heap.u8.subarray(address, address + length)));
  releasePages(account, stored);
  return { summary: { rows, columns: columns.map(({ summary }) => summary) }, pages };
}

/** It throws if a type cannot be written. */
export function granularFooter(header: Header): Footer {
  return new Footer(header, PAGES.compression);
}
