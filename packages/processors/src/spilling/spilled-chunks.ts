import type { Header } from "@millrace/chunk";
import { type Account, HeapRecord, type RowSet, readSpill, writeSpill } from "@millrace/chunk/internal";
import { imageOf, rowsOfImage } from "./chunk-image.js";

// The queue's record, and each item's, starts with the next item, which a release follows without recursion.
const NEXT = 0;
const LAST = 1;
const QUEUE_WORDS = 2;
const FILE = 1;
/** A Float64. */
const POSITION = 2;
const SIZE = 4;
const ITEM_WORDS = 5;

/** A queue of chunks in temporary files. This object is only a handle: any thread may make one for the same address. */
export class SpilledChunks {
  private readonly record: HeapRecord;

  /** Returns the address of an empty one, which the caller must release. */
  static create(account: Account): number {
    return HeapRecord.create(account, 1, QUEUE_WORDS).address;
  }

  constructor(
    private readonly account: Account,
    address: number,
  ) {
    this.record = new HeapRecord(account, address);
  }

  push(rows: RowSet): void {
    const { account, record } = this;
    const item = HeapRecord.create(account, 1, ITEM_WORDS);
    (record.get(NEXT) === 0 ? record : new HeapRecord(account, record.get(LAST))).adopt(NEXT, item.address);
    record.set(LAST, item.address);
    account.scoped(() => {
      const { address, size } = imageOf(account, rows);
      const { file, position } = writeSpill(account, address, size);
      item.set(FILE, file);
      item.set(SIZE, size);
      account.heap.f64[(item.address + 4 * POSITION) / 8] = position;
    });
  }

  /** Takes the oldest rows, into temporaries. */
  shift(header: Header): RowSet | undefined {
    const { account, record } = this;
    if (record.get(NEXT) === 0) return undefined;
    const item = new HeapRecord(account, record.get(NEXT));
    const place = { file: item.get(FILE), position: account.heap.f64[(item.address + 4 * POSITION) / 8]! };
    const image = readSpill(account, place, item.get(SIZE));
    record.adopt(NEXT, item.detach(NEXT));
    return rowsOfImage(account, image, header);
  }
}
