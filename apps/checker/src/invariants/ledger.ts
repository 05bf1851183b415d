import type { Account } from "@millrace/chunk/internal";
import type { GraphNode, GraphReplica } from "@millrace/graph/internal";
import type { Lane } from "../../../../packages/executor/src/query/lane.js";
import type { Connection } from "../../../../packages/graph/src/scheduling/connection.js";
import type { Machine } from "../machine/machine.js";
import type { Spies } from "../machine/spies.js";
import type { Subject } from "../simulation/simulator.js";
import type { Run, World } from "../simulation/world.js";

export class Violation extends Error {
  constructor(
    readonly invariant: number,
    problem: string,
  ) {
    super(`Invariant ${invariant}: ${problem}`);
  }
}

/** A node, whichever replica it is seen through. */
export interface NodeRecord {
  readonly query: QueryRecord;
  /** The first replica, for what they all agree on. */
  readonly node: GraphNode;
  readonly name: string;
  readonly inputs: LinkRecord[];
  readonly outputs: LinkRecord[];
}

export interface LinkRecord {
  readonly connection: Connection;
  readonly producer: NodeRecord;
  readonly consumer: NodeRecord;
  readonly output: number;
  readonly input: number;
  readonly name: string;
}

export class QueryRecord {
  /** By number. */
  readonly nodes = new Map<number, NodeRecord>();
  readonly links: LinkRecord[] = [];
  /** By thread. */
  readonly lanes = new Map<number, Lane>();

  constructor(readonly run: Run) {}

  get isStopped(): boolean {
    return this.run.execution.isEnded || this.run.execution.query.isStopped;
  }
}

interface Moments {
  /** A query has ended, and its memory is about to be freed. */
  release: QueryRecord;
  /** No thread is in the middle of a turn. */
  betweenTurns: undefined;
  /** No thread is in the middle of a task, or of handing one over. */
  betweenTasks: undefined;
  /** Nothing more can happen. */
  end: undefined;
}

/** The checks' own picture of a simulation: its queries, nodes and connections. */
export class Ledger {
  violation: Violation | undefined;
  readonly queries: QueryRecord[] = [];
  /** Of the queries that have not been released, by the index of their word. */
  readonly linksByWord = new Map<number, LinkRecord>();
  readonly nodesByWord = new Map<number, NodeRecord>();
  private readonly queriesByAccount = new Map<Account, QueryRecord>();
  private readonly listeners: { [M in keyof Moments]: ((subject: Moments[M]) => void)[] } = {
    ...{ release: [], betweenTurns: [], betweenTasks: [], end: [] },
  };
  private tasksUnderWay = 0;

  constructor(
    readonly subject: Subject,
    readonly spies: Spies,
    readonly machine: Machine,
    readonly world: World,
  ) {
    const { GraphReplica, Lane, Dispatcher, World } = subject;
    // A query's first replica is built before the query is known, so the ledger catches up when it opens.
    spies.watch(World, "open", (_, run: Run) => this.open(run));
    spies.watch(GraphReplica, "apply", (replica) => () => this.queryOf(replica.account) && this.learn(replica));
    spies.watch(Lane, "step", (lane) => void this.queryOf(lane.query.account)!.lanes.set(machine.current, lane));
    spies.watch(Lane, "step", () => this.beginTask());
    spies.watch(Lane, "pause", () => this.beginTask());
    spies.watch(Dispatcher, "fire", () => this.beginTask());
  }

  /** Keeps the first violation. Throwing it here would only fail a simulated query. */
  check(invariant: number, holds: unknown, problem: string): void {
    if (!holds) this.violation ??= new Violation(invariant, problem);
  }

  on<M extends keyof Moments>(moment: M, listener: (subject: Moments[M]) => void): void {
    this.listeners[moment].push(listener);
  }

  announce<M extends keyof Moments>(moment: M, subject?: Moments[M]): void {
    this.spies.observe(() => {
      // The subject is left out only for the moments that have none.
      for (const listener of this.listeners[moment]) listener(subject as Moments[M]);
    });
  }

  /** The queries that have not stopped. */
  get running(): QueryRecord[] {
    return this.queries.filter((query) => !query.isStopped);
  }

  /** Each thread has an `Account` object of its own for each query, and a later query may have the same address. */
  queryOf(account: Account): QueryRecord | undefined {
    const query = this.queriesByAccount.get(account) ?? this.queryAt(account.address);
    if (query) this.queriesByAccount.set(account, query);
    return query;
  }

  queryAt(account: number): QueryRecord | undefined {
    return this.queries.find(({ run: { execution } }) => {
      return execution.leakedBytes === undefined && execution.query.account.address === account;
    });
  }

  recordOf(node: GraphNode): NodeRecord {
    return this.nodesByWord.get(node.address >>> 2)!;
  }

  private open(run: Run): void {
    const { execution } = run;
    const query = new QueryRecord(run);
    this.queries.push(query);
    this.learn(execution.replica);
    execution.onRelease(() => {
      this.announce("release", query);
      for (const { connection } of query.links) this.linksByWord.delete(connection.stateIndex);
      for (const { node } of query.nodes.values()) this.nodesByWord.delete(node.address >>> 2);
    });
  }

  private learn(replica: GraphReplica): void {
    const query = this.queryOf(replica.account)!;
    const nodes = replica.nodes.filter((node) => node !== undefined);
    for (const node of nodes) {
      if (!query.nodes.has(node.id)) {
        const record = { query, node, name: `${node.spec.name} ${node.id}`, inputs: [], outputs: [] };
        query.nodes.set(node.id, record);
        this.nodesByWord.set(node.address >>> 2, record);
      }
    }
    for (const node of nodes) {
      for (const [output, { connection, target, targetPort: input }] of node.directEdges.entries()) {
        const producer = query.nodes.get(node.id)!;
        const consumer = query.nodes.get(target.id)!;
        if (!this.linksByWord.has(connection.stateIndex)) {
          const link = { connection, producer, consumer, output, input, name: `${producer.name} → ${consumer.name}` };
          producer.outputs[output] = link;
          consumer.inputs[input] = link;
          query.links.push(link);
          this.linksByWord.set(connection.stateIndex, link);
        }
      }
    }
  }

  private beginTask(): () => void {
    this.tasksUnderWay++;
    return () => --this.tasksUnderWay === 0 && this.announce("betweenTasks");
  }
}
