import type { GraphNode } from "@millrace/graph/internal";

export interface Completion {
  readonly node: GraphNode;
  readonly rejection?: { readonly reason: unknown };
}

/** The nodes that wait on promises of one thread. A promise may settle at any time, so that touches no shared memory. */
export class PromiseWaits {
  private readonly waiting = new Map<GraphNode, PromiseLike<unknown>>();
  private readonly completed: Completion[] = [];

  constructor(private readonly onCompletion: () => void) {}

  get isEmpty(): boolean {
    return this.waiting.size === 0 && this.completed.length === 0;
  }

  get hasCompleted(): boolean {
    return this.completed.length > 0;
  }

  add(node: GraphNode, promise: PromiseLike<unknown>): void {
    const settle = (completion: Completion): void => {
      if (this.waiting.get(node) === promise) this.complete(completion);
    };
    this.waiting.set(node, promise);
    promise.then(
      () => settle({ node }),
      (reason) => settle({ node, rejection: { reason } }),
    );
  }

  take(): Completion | undefined {
    return this.completed.shift();
  }

  /** Ends the node's wait now, if it has one. */
  interrupt(node: GraphNode): void {
    if (this.waiting.has(node)) this.complete({ node });
  }

  abandon(): void {
    this.waiting.clear();
    this.completed.length = 0;
  }

  private complete(completion: Completion): void {
    this.waiting.delete(completion.node);
    this.completed.push(completion);
    this.onCompletion();
  }
}
