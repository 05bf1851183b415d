import type { Header } from "@millrace/chunk";
import { type Account, Chunk, HeapRecord } from "@millrace/chunk/internal";
import type { BlockCell, NumberCell, SharedState } from "@millrace/graph/internal";

// A block releases the first that it keeps without recursion, so a long chain must hang from that one.
const NEXT = 0;
const CHUNK = 1;
const WORDS = 2;

/** A queue of chunks of any length, in a processor's shared state. It owns a reference to each. */
export class ChunkQueue {
  private readonly first: BlockCell;
  private readonly last: NumberCell;

  constructor(
    private readonly account: Account,
    state: SharedState,
    private readonly header: Header,
  ) {
    this.first = state.block();
    this.last = state.number();
  }

  get isEmpty(): boolean {
    return this.first.isEmpty;
  }

  /** Takes over the caller's reference. */
  push(chunk: Chunk): void {
    const link = HeapRecord.create(this.account, WORDS, WORDS);
    link.adopt(CHUNK, chunk.address);
    if (this.isEmpty) this.first.adopt(link.address);
    else new HeapRecord(this.account, this.last.value).adopt(NEXT, link.address);
    this.last.value = link.address;
  }

  /** The oldest chunk, which becomes the caller's. */
  shift(): Chunk {
    const link = new HeapRecord(this.account, this.first.address);
    const chunk = new Chunk(this.account, link.detach(CHUNK), this.header);
    this.first.adopt(link.detach(NEXT));
    return chunk;
  }

  /** The chunks, oldest first, which stay the queue's. */
  *[Symbol.iterator](): Generator<Chunk, void> {
    for (let address = this.first.address; address !== 0; ) {
      const link = new HeapRecord(this.account, address);
      yield new Chunk(this.account, link.get(CHUNK), this.header);
      address = link.get(NEXT);
    }
  }

  clear(): void {
    this.first.clear();
  }
}
