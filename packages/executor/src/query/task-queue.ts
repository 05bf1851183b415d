import { type Heap, Mutex } from "@millrace/chunk/internal";
import { NodeField } from "@millrace/graph/internal";

const LOCK = 0;
const HEAD = 1;
const TAIL = 2;
/** A cache line, so that threads at different queues do not disturb each other. */
export const QUEUE_BYTES = 64;

/** A shared first-in, first-out queue of nodes. A node is in one place at a time, so it carries its own link. */
export class TaskQueue {
  private readonly base: number;
  private readonly mutex: Mutex;

  constructor(
    private readonly heap: Heap,
    address: number,
  ) {
    this.base = address >>> 2;
    this.mutex = new Mutex(heap.i32, this.base + LOCK, heap.thread);
  }

  get isEmpty(): boolean {
    return Atomics.load(this.heap.i32, this.base + HEAD) === 0;
  }

  /** Cheaper than `isEmpty`, and may be out of date. Never decide to sleep on it. */
  get seemsEmpty(): boolean {
    return this.heap.i32[this.base + HEAD] === 0;
  }

  push(node: number): void {
    const { base } = this;
    const { i32, u32 } = this.heap;
    u32[(node >>> 2) + NodeField.queueLink] = 0;
    this.mutex.lock();
    if (u32[base + HEAD] === 0) Atomics.store(i32, base + HEAD, node);
    else u32[(u32[base + TAIL]! >>> 2) + NodeField.queueLink] = node;
    u32[base + TAIL] = node;
    this.mutex.unlock();
  }

  /** The address of the oldest node, or 0. */
  shift(): number {
    if (this.isEmpty) return 0;
    const { i32, u32 } = this.heap;
    this.mutex.lock();
    const node = u32[this.base + HEAD]!;
    if (node !== 0) Atomics.store(i32, this.base + HEAD, u32[(node >>> 2) + NodeField.queueLink]!);
    this.mutex.unlock();
    return node;
  }
}
