import { type Account, HeapRecord } from "@millrace/chunk/internal";

// An item. The next is the first owning word, which is the one that a release follows without recursion.
const NEXT = 0;
const CHUNK = 1;
const WORDS = 2;

/** Chunks in a linked list in the heap. An item owns those after it, and the first holds no chunk. */
export class ChunkList {
  private readonly record: HeapRecord;

  /** Returns the address of an empty list, which the caller must release. */
  static create(account: Account): number {
    return HeapRecord.create(account, WORDS, WORDS).address;
  }

  constructor(account: Account, item: number) {
    this.record = new HeapRecord(account, item);
  }

  /** The address of the next item, or 0. */
  get next(): number {
    return this.record.get(NEXT);
  }

  get chunk(): number {
    return this.record.get(CHUNK);
  }

  /** Gives the item's reference to its chunk to the caller, so that it can serve as a first item. */
  detachChunk(): number {
    return this.record.detach(CHUNK);
  }

  /** Puts an item after this one, the last, and returns its address. It takes over the reference to the chunk. */
  append(chunk: number): number {
    const item = HeapRecord.create(this.record.account, WORDS, WORDS);
    item.adopt(CHUNK, chunk);
    this.record.adopt(NEXT, item.address);
    return item.address;
  }
}
