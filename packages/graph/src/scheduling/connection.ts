import type { Chunk, Heap } from "@millrace/chunk/internal";
import { InputEnd, inspectPort, type PortState } from "@millrace/port";

// A connection's record, by byte offset. It fills one cache line.
const STATE_WORD = 0;
const CLOSED = 4;
/** Each edge's link in its target's list of updates. They are 8-aligned, which leaves room for a status beside them. */
export const DIRECT_EDGE = 8;
export const BACK_EDGE = 16;
const PUSHED = 24;
const PULLED = 40;
export const CONNECTION_BYTES = 64;

export interface Traffic {
  readonly rows: number;
  readonly bytes: number;
}

/** The shared record of one output connected to one input. */
export class Connection {
  readonly stateIndex: number;
  readonly closedIndex: number;

  constructor(
    private readonly heap: Heap,
    readonly address: number,
  ) {
    this.stateIndex = (address + STATE_WORD) >>> 2;
    this.closedIndex = (address + CLOSED) >>> 2;
  }

  get state(): PortState {
    return inspectPort(this.heap.i32, this.stateIndex);
  }

  get pushed(): Traffic {
    return this.traffic(PUSHED);
  }

  get pulled(): Traffic {
    return this.traffic(PULLED);
  }

  /** Asks for data before either end exists. */
  startNeeded(): void {
    new InputEnd(this.heap.i32, this.stateIndex).setNeeded();
  }

  countPushed(chunk: Chunk): void {
    this.count(PUSHED, chunk);
  }

  countPulled(chunk: Chunk): void {
    this.count(PULLED, chunk);
  }

  private count(offset: number, chunk: Chunk): void {
    const index = (this.address + offset) >>> 3;
    const { f64 } = this.heap;
    f64[index]! += chunk.rows;
    f64[index + 1]! += chunk.bytes;
  }

  private traffic(offset: number): Traffic {
    const index = (this.address + offset) >>> 3;
    return { rows: this.heap.f64[index]!, bytes: this.heap.f64[index + 1]! };
  }
}
