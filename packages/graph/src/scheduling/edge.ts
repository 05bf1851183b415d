import type { BumpListener } from "@millrace/port";
import type { Connection } from "./connection.js";
import type { GraphNode } from "./node.js";

/**
 * One direction of a connection: *direct* from the producer to the consumer, or *back*. The versions and the posted
 * list matter only from the start of a `prepare` to the end of it, on one thread, so each replica has its own.
 */
export class Edge implements BumpListener {
  /** The lists for `prepare` when this is the only update, made once. */
  readonly updatedInputs: readonly number[];
  readonly updatedOutputs: readonly number[];
  private version = 0;
  private previousVersion = 0;

  constructor(
    readonly connection: Connection,
    /** The address of its link in the target's list of updates. */
    readonly address: number,
    readonly isBack: boolean,
    readonly target: GraphNode,
    readonly targetPort: number,
    /** The list of its own node that a bump puts it in. */
    private readonly posted: Edge[],
  ) {
    this.updatedInputs = isBack ? [] : [targetPort];
    this.updatedOutputs = isBack ? [targetPort] : [];
  }

  /** Posts the edge once, however often it is bumped in one `prepare`. */
  bump(): void {
    if (this.version++ === this.previousVersion) this.posted.push(this);
  }

  /** Notes that the walk has taken the edge from the posted list. */
  trigger(): void {
    this.previousVersion = this.version;
  }
}
