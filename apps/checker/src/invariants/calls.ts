// Invariants 6 and 10: when a processor is called.
import type { GraphNode } from "@millrace/graph/internal";
import { IS_FINISHED, IS_NEEDED } from "../../../../packages/port/src/state-word.js";
import type { Ledger, LinkRecord, NodeRecord } from "./ledger.js";

interface Call {
  readonly node: NodeRecord;
  /** `expandPipeline` is called within `prepare`. */
  readonly method: "prepare" | "work" | "schedule";
}

/** Which processor each thread is calling. */
export class Calls {
  private readonly byThread: (Call | undefined)[] = [];

  constructor(private readonly ledger: Ledger) {
    const { spies, subject, machine } = ledger;
    for (const method of ["prepare", "work", "schedule"] as const) {
      spies.watch(subject.ExecutingGraph, method, (_, node: GraphNode) => {
        const record = ledger.recordOf(node);
        ledger.check(6, !this.byThread.some((call) => call?.node === record), `Calls to ${record.name} overlap`);
        this.byThread[machine.current] = { node: record, method };
        return () => {
          this.byThread[machine.current] = undefined;
        };
      });
    }
  }

  get current(): Call | undefined {
    return this.byThread[this.ledger.machine.current];
  }
}

/** 6. Calls never overlap (see `Calls`), `work` touches no port, and each Ready or Async leads to one `work`. */
export function callsTakeTurns(ledger: Ledger, calls: Calls): void {
  const { spies, subject, machine } = ledger;
  const owedWork = new Set<NodeRecord>();
  const built = new Set<NodeRecord>();
  machine.atomicListeners.push(({ word }) => {
    const call = calls.current;
    if (call && call.method !== "prepare") ledger.check(6, !ledger.linksByWord.has(word), `${call.method} used a port`);
  });
  spies.watch(subject.ExecutingGraph, "settle", (_, node: GraphNode, status: string) => {
    const record = ledger.recordOf(node);
    ledger.check(6, !owedWork.has(record), `${record.name} was prepared before its work`);
    if (status === "Ready" || status === "Async") owedWork.add(record);
  });
  spies.watch(subject.ExecutingGraph, "work", (_, node: GraphNode) => {
    const record = ledger.recordOf(node);
    ledger.check(6, owedWork.delete(record), `${record.name} worked without asking to`);
  });
  spies.watch(subject.Lane, "onBuilt", (_, node: GraphNode) => {
    const record = ledger.recordOf(node);
    if (node.spec.placement === "movable") return;
    ledger.check(6, !built.has(record), `${record.name} is pinned, and has two instances`);
    ledger.check(6, node.spec.placement === "pinned" || machine.current === 0, `${record.name} left the caller`);
    built.add(record);
  });
  ledger.on("release", (query) => {
    if (query.run.execution.query.stopReason !== "drained") return;
    for (const record of owedWork) ledger.check(6, record.query !== query, `${record.name} never got to work`);
  });
}

/** 10. Nothing is read before it is wanted, nor for long after. */
export function nothingIsReadEarly(ledger: Ledger): void {
  const { spies, subject, machine } = ledger;
  const everNeeded = new Set<LinkRecord>();
  const workedAfterClose = new Set<NodeRecord>();
  const wordOf = ({ connection }: LinkRecord): number => machine.words[connection.stateIndex]!;

  machine.atomicListeners.push(({ word }, before, after) => {
    const link = (before | after) & IS_NEEDED && ledger.linksByWord.get(word);
    if (!link || everNeeded.has(link)) return;
    everNeeded.add(link);
    const isEarly = inputsAheadOf(link).some((ahead) => !(wordOf(ahead) & IS_FINISHED));
    ledger.check(10, !isEarly, `${link.name} was asked before its turn`);
  });
  spies.watch(subject.ExecutingGraph, "work", (_, node: GraphNode) => {
    const source = ledger.recordOf(node);
    const [output] = source.outputs;
    if (source.inputs.length > 0 || !output) return;
    ledger.check(10, everNeeded.has(output), `${source.name} worked before it was needed`);
    if (!(wordOf(output) & IS_FINISHED)) return;
    ledger.check(10, !workedAfterClose.has(source), `${source.name} worked twice after its output closed`);
    workedAfterClose.add(source);
  });
}

/** The inputs that must have finished before this one is asked. */
function inputsAheadOf({ consumer: { node, inputs }, input }: LinkRecord): LinkRecord[] {
  if (node.spec.kind === "Concat") return inputs.slice(0, input);
  if (node.spec.kind !== "DelayedPorts") return [];
  const firstDelayed: number = Reflect.get(Object(node.spec.options), "firstDelayed");
  return input < firstDelayed ? [] : inputs.slice(0, firstDelayed);
}
