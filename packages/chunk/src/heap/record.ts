import type { Account } from "./account.js";

/**
 * A small structure in a block of the heap: some words that each own a reference to another block, or are 0, and then
 * plain words. Freeing it frees all that hangs from it, so a processor needs one cell to own a whole tree.
 */
export class HeapRecord {
  /** Returns a zeroed record with one reference, which the caller must release. */
  static create(account: Account, ownedWords: number, words: number): HeapRecord {
    const address = account.allocateZeroed(4 * words);
    account.keep(address, address, ownedWords);
    return new HeapRecord(account, address);
  }

  constructor(
    readonly account: Account,
    readonly address: number,
  ) {}

  get(word: number): number {
    return this.account.heap.u32[(this.address >>> 2) + word]!;
  }

  /** For a plain word. */
  set(word: number, value: number): void {
    this.account.heap.u32[(this.address >>> 2) + word] = value;
  }

  /** Takes over a reference to the block at `address`, or 0, and releases the one that the word held. */
  adopt(word: number, address: number): void {
    const previous = this.detach(word);
    this.set(word, address);
    this.account.release(previous);
  }

  /** Empties an owning word, and gives its reference to the caller. */
  detach(word: number): number {
    const address = this.get(word);
    this.set(word, 0);
    return address;
  }
}
