// A page's dictionary indexes.
import type { Account } from "@millrace/chunk/internal";
import { kernelsOf } from "@millrace/kernels/internal";
import { parquetModule } from "../generated/parquet.js";
import { check } from "./limits.js";
import { after, type Bytes, temporaryBytes } from "./stored-page.js";
import { checkLargest, decodeRuns } from "./values.js";

export interface PageCodes {
  /** What must be kept for them. */
  readonly blocks: readonly number[];
  /** A UInt32 for each of `count` entries from `first` on. It may be a temporary: after a sweep, ask for later ones. */
  read(first: number, count: number): Bytes;
}

/** A run: where its header is among the bytes, and its first entry. */
const RUN_BYTES = 8;

/** Those of a page without NULLs are unpacked a chunk at a time, so they stay in the cache, or else not at all. */
export function packedCodes(account: Account, bytes: Bytes, dictionarySize: number): PageCodes {
  const { unpackRuns, findRun } = kernelsOf(parquetModule, account.heap);
  const { u8, u32 } = account.heap;
  const runs = after(bytes, 1);
  const bits = u8[bytes.start]!;
  const run = account.releaseLater(account.allocateZeroed(RUN_BYTES));
  const unpack = (first: number, count: number): Bytes => {
    // Readers only move forward, so the search goes on from the run that it found last.
    check(findRun(run, first, runs.start, runs.length, bits) === 0, "a page's runs are damaged");
    const rest = after(runs, u32[run >>> 2]!);
    const skipped = first - u32[(run >>> 2) + 1]!;
    // Unpacking starts at a whole byte.
    const extra = skipped % 8;
    const codes = temporaryBytes(account, 4 * (extra + count));
    const outcome = unpackRuns(codes.start, extra + count, rest.start, rest.length, bits, skipped - extra);
    check(outcome === 0, "a page's runs are damaged");
    checkLargest(account, codes.start, extra + count, bits, dictionarySize - 1);
    return after(codes, 4 * extra);
  };
  // A column of the condition is read for it, and again for the rows that pass.
  let latest: { readonly first: number; readonly count: number; readonly codes: Bytes } | undefined;
  return {
    blocks: [bytes.block, run],
    read(first, count) {
      if (latest?.first !== first || latest.count !== count) latest = { first, count, codes: unpack(first, count) };
      return latest.codes;
    },
  };
}

/** Those of a page with `count` values among its entries. A NULL has the code after the dictionary's last. */
export function codesWithNulls(
  account: Account,
  bytes: Bytes,
  dictionarySize: number,
  { nulls, entries, count }: { readonly nulls: number; readonly entries: number; readonly count: number },
): PageCodes {
  const dense = decodeRuns(account, after(bytes, 1), account.heap.u8[bytes.start]!, count, dictionarySize - 1);
  const [codes, nullCode] = [temporaryBytes(account, 4 * entries), account.temporary(4)];
  account.heap.u32[nullCode >>> 2] = dictionarySize;
  kernelsOf(parquetModule, account.heap).spread(codes.start, dense, 4, nulls, entries, nullCode);
  return { blocks: [codes.block], read: (first) => after(codes, 4 * first) };
}
