// Invariants 1, 2 and 4: what happens on one connection.
import { HANDLE_SHIFT, HAS_DATA, IS_FINISHED, IS_NEEDED } from "../../../../packages/port/src/state-word.js";
import type { Calls } from "./calls.js";
import type { Ledger, LinkRecord } from "./ledger.js";

/** 1. HAS_DATA goes with a handle, each end changes only its own bits, and IS_FINISHED never clears. */
export function stateWordIsSound(ledger: Ledger, calls: Calls): void {
  ledger.machine.atomicListeners.push(({ word }, before, after) => {
    const link = before !== after && ledger.linksByWord.get(word);
    if (!link) return;
    const check = (holds: unknown, problem: string): void => ledger.check(1, holds, `${link.name}: ${problem}`);
    const caller = calls.current?.node;
    const [set, cleared] = [after & ~before, before & ~after];
    check(((after & HAS_DATA) !== 0) === (after >>> HANDLE_SHIFT !== 0), "HAS_DATA and the handle disagree");
    check(!(set & HAS_DATA) || caller === link.producer, "not the producer set HAS_DATA");
    check(!(cleared & HAS_DATA) || caller === link.consumer, "not the consumer cleared HAS_DATA");
    check(!((set | cleared) & IS_NEEDED) || caller === link.consumer, "not the consumer changed IS_NEEDED");
    check(!(cleared & IS_FINISHED), "IS_FINISHED was cleared");
  });
}

/** 2. What was pulled is what was pushed, short by at most one payload, and by none at a natural end. */
export function pulledFollowsPushed(ledger: Ledger): void {
  const { spies, subject, machine } = ledger;
  const inFlight = new Map<LinkRecord, number[]>();
  const taken: (number | undefined)[] = [];
  const offered: number[] = [];
  spies.watch(subject.OutputEnd, "push", (_, handle: number) => {
    offered[machine.current] = handle;
  });
  machine.atomicListeners.push(({ word, site, operation }) => {
    const link = operation !== "load" && ledger.linksByWord.get(word);
    if (!link) return;
    const handles = inFlight.get(link) ?? [];
    inFlight.set(link, handles);
    if (site === "OutputEnd.push") handles.push(offered[machine.current]!);
    if (site === "InputEnd.pull") taken[machine.current] = handles.shift();
    ledger.check(2, handles.length <= 1, `${link.name} holds two payloads`);
  });
  spies.watch(subject.InputEnd, "pull", () => (handle: number | undefined) => {
    ledger.check(2, handle === taken[machine.current], "A pull gave what was not pushed");
  });
  // A router that lists a port twice would in the end push to it twice.
  const listed = new Set<string>();
  spies.watch(subject.PortQueue, "push", (queue, port: number) => {
    const entry = `${queue["words"].byteOffset} ${port}`;
    ledger.check(2, !listed.has(entry), `A router listed port ${port} twice`);
    listed.add(entry);
  });
  spies.watch(
    subject.PortQueue,
    "shift",
    (queue) => (port: number) => listed.delete(`${queue["words"].byteOffset} ${port}`),
  );
  ledger.on("release", ({ links, run }) => {
    listed.clear();
    if (!run.execution.replica.allNodes().every(({ word }) => word.status === "Finished")) return;
    for (const link of links) {
      const isClosed = machine.words[link.connection.closedIndex] !== 0;
      ledger.check(2, isClosed || !inFlight.get(link)?.length, `${link.name} never delivered its last payload`);
    }
  });
}

/** 4. Each operation bumps just when the protocol says, and an edge is in a posted list at most once. */
export function bumpsMatchTheTable(ledger: Ledger): void {
  const { spies, subject, machine } = ledger;
  const bumps = machine.threads.map(() => 0);
  /** By thread: the word as its latest operation found it. */
  const found: number[] = [];
  machine.atomicListeners.push((_, before) => {
    found[machine.current] = before;
  });
  spies.watch(subject.Edge, "bump", (edge) => () => {
    bumps[machine.current]!++;
    ledger.check(4, edge["posted"].filter((other) => other === edge).length === 1, "An edge is not posted just once");
  });

  type Rule = (word: number, argument: unknown) => boolean;
  const table: [{ prototype: object }, string, Rule][] = [
    [subject.OutputEnd, "push", () => true],
    [subject.OutputEnd, "finish", (word) => !(word & IS_FINISHED)],
    [subject.InputEnd, "setNeeded", (word) => !(word & IS_NEEDED)],
    [subject.InputEnd, "setNotNeeded", () => false],
    [subject.InputEnd, "pull", (_, setsNotNeeded) => !setsNotNeeded],
    [subject.InputEnd, "close", (word) => !(word & IS_FINISHED)],
  ];
  for (const [type, operation, mustBump] of table) {
    spies.watch(type, operation, (end, argument: unknown) => {
      // An input that an expansion starts as needed has no edge yet.
      if (!Reflect.get(end, "listener")) return undefined;
      const before = bumps[machine.current]!;
      return () => {
        const count = bumps[machine.current]! - before;
        ledger.check(
          4,
          count === Number(mustBump(found[machine.current]!, argument)),
          `${operation} made ${count} bumps`,
        );
      };
    });
  }
}
