// Invariants 3, 11, 13, 14 and 15: what a query leaves behind, and what its caller sees.
import type { GraphNode } from "@millrace/graph/internal";
import { HEADER_BYTES, SIZE } from "../../../../packages/chunk/src/heap/block.js";
import { faultInRows } from "../pipelines/oracle.js";
import { PLANTED_ERROR } from "../pipelines/quirks.js";
import type { Ledger, QueryRecord } from "./ledger.js";

const codeOf = (error: unknown): unknown => Reflect.get(Object(error), "code");

/** 3. Everything is freed exactly once, and nothing is used afterwards. */
export function allIsFreedOnce(ledger: Ledger): void {
  const { spies, subject, machine, world } = ledger;
  const idleBytes = world.heap.usedBytes;
  /** In units of a block's header, at which blocks start. */
  const freed = new Set<number>();
  const unitsOf = (block: number): number[] =>
    Array.from({ length: machine.words[(block >>> 2) + SIZE]! / HEADER_BYTES }, (_, i) => block / HEADER_BYTES - 1 + i);
  spies.watch(subject.Allocator, "give", (_, block: number) => {
    ledger.check(3, !freed.has(block / HEADER_BYTES), "A block went back to the heap twice");
    for (const unit of unitsOf(block)) freed.add(unit);
  });
  spies.watch(subject.Allocator, "take", () => (block: number) => {
    if (freed.size > 0) for (const unit of unitsOf(block)) freed.delete(unit);
  });
  machine.atomicListeners.push(({ word, site }, before) => {
    if (freed.has(Math.floor((4 * word) / HEADER_BYTES))) ledger.check(3, false, `${site} used freed memory`);
    if (site.startsWith("Account.re"))
      ledger.check(3, before > 0, "A block was retained or released after it was freed");
  });
  ledger.on("end", () => {
    if (!world.runs.every(({ isOver }) => isOver)) return;
    ledger.check(3, world.heap.usedBytes === idleBytes, "The heap did not get all its memory back");
    for (const { error, execution } of world.runs) {
      ledger.check(
        3,
        error || execution.leakedBytes === 0,
        `A query that succeeded leaked ${execution.leakedBytes} bytes`,
      );
    }
  });
}

/** 11. The rows are the oracle's, whatever the schedule, edge order, threads and chunks. So too in step mode (16). */
export function rowsAreRight(ledger: Ledger): void {
  ledger.on("end", () => {
    for (const { plan, rows, error, isOver } of ledger.world.runs) {
      const fault = isOver ? faultInRows(plan, rows, !error) : undefined;
      ledger.check(11, !fault, fault!);
    }
  });
}

/** 13. A streaming pipeline runs only a bounded way ahead of its consumer, and the lazy queue holds at most 2. */
export function readAheadIsBounded(ledger: Ledger): void {
  const { spies, subject } = ledger;
  const made = new Map<QueryRecord, number>();
  spies.watch(
    subject.OutputQueue,
    "push",
    (queue) => () => ledger.check(13, queue.length <= 2, "The queue overflowed"),
  );
  spies.watch(subject.Lane, "countRead", (lane) => {
    const query = ledger.queryOf(lane.query.account)!;
    if (query.run.plan.origin.kind !== "flood") return;
    made.set(query, (made.get(query) ?? 0) + 1);
    // A chunk in each port, one in each processor, and the queue.
    const room = query.links.length + query.nodes.size + 2;
    ledger.check(13, made.get(query)! - query.run.chunksTaken <= room, "The sources ran too far ahead of the consumer");
  });
}

/** 14. After a stop each thread starts at most one more `work`, and every instance is cancelled, once. */
export function cancelStopsEverything(ledger: Ledger): void {
  const { spies, subject, machine, world } = ledger;
  const lateWorkers = new Set<object>();
  const instances: { node: GraphNode; query: QueryRecord; isAlive: () => boolean; cancels: number }[] = [];
  spies.watch(subject.ExecutingGraph, "work", (graph, node: GraphNode) => {
    if (!ledger.recordOf(node).query.isStopped) return;
    ledger.check(14, !lateWorkers.has(graph), "A thread started two jobs after the query stopped");
    lateWorkers.add(graph);
  });
  spies.watch(subject.Lane, "onBuilt", (_, node: GraphNode) => {
    const processor = node.processor!;
    const { onCancel } = processor;
    if (!onCancel) return;
    const thread = machine.current;
    const loop = world.loops[thread];
    const isAlive = (): boolean => world.loops[thread] === loop;
    const instance = { node, query: ledger.recordOf(node).query, isAlive, cancels: 0 };
    instances.push(instance);
    processor.onCancel = () => {
      ledger.check(14, ++instance.cancels === 1, `${node.spec.name} was cancelled twice`);
      onCancel.call(processor);
    };
  });
  ledger.on("release", (released) => {
    if (released.run.execution.query.stopReason === "drained") return;
    for (const { node, query, isAlive, cancels } of instances) {
      ledger.check(14, query !== released || !isAlive() || cancels === 1, `${node.spec.name} was not cancelled`);
    }
  });
}

/** 15. An error fails the query, and the caller sees a failure only if there was a cause, and that cause's code. */
export function errorsReachTheCaller(ledger: Ledger): void {
  const { spies, subject, world } = ledger;
  const failed = new Set<QueryRecord | undefined>();
  const causes = new Map<QueryRecord | undefined, unknown[]>();
  const addCause = (query: QueryRecord | undefined, code: unknown): unknown =>
    causes.set(query, [...(causes.get(query) ?? []), code]);

  subject.outside.noteFault = (site, account) => {
    // A transform's error fails the query only if it is pulled, and the last two hooks have nobody left to tell.
    if (site !== "transform" && site !== "onCancel" && site !== "dispose") failed.add(ledger.queryAt(account));
  };
  spies.watch(subject.Lane, "fail", (lane, error: unknown) => {
    const query = ledger.queryOf(lane.query.account);
    ledger.check(15, codeOf(error) === PLANTED_ERROR, `An error that nobody planted: ${Object(error).stack}`);
    failed.add(query);
    addCause(query, PLANTED_ERROR);
  });
  spies.watch(subject.QueryState, "stop", (state, reason: string) => {
    if (reason === "timedOut") addCause(ledger.queryOf(state.account), "TIMEOUT_EXCEEDED");
  });
  spies.watch(subject.Execution, "cancel", (execution, error: unknown) => {
    if (execution.leakedBytes !== undefined) return;
    const query = ledger.queryOf(execution.query.account);
    failed.add(query);
    addCause(query, codeOf(error) ?? "QUERY_WAS_CANCELLED");
  });
  ledger.on("end", () => {
    for (const query of world.runs.every(({ isOver }) => isOver) ? ledger.queries : []) {
      const { error, plan } = query.run;
      const isStuck = String(error).includes("Pipeline stuck");
      if (isStuck)
        ledger.check(14, plan.isStuck && !failed.has(query), "A query that was cut short is said to be stuck");
      else if (error) ledger.check(15, causes.get(query)?.includes(codeOf(error)), `An error has no cause: ${error}`);
      else ledger.check(15, !failed.has(query), "A query that failed ended normally");
    }
  });
}
