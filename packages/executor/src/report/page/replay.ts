// Turns the recorded calls into steps that the page can play, each with a sentence that tells it.
import { EventKind, PortFlag } from "../../trace/events.js";
import type { TracedRun } from "../../trace/trace.js";
import { laneNamesOf } from "../lanes.js";
import { readableTime } from "../readable.js";
import { connectionElement, processorElement } from "./graph-picture.js";

const MAX_STEPS = 2000;

/** The state that each answer of `prepare` leaves a node in. */
const NODE_STATES: Readonly<Record<string, string>> = {
  NeedData: "Idle",
  PortFull: "Idle",
  Ready: "Executing",
  Async: "Executing",
  ExpandPipeline: "Preparing",
};

export interface ReplayStep {
  /** The id of the processor's element. */
  readonly element: string;
  readonly status: string;
  readonly story: string;
  /** The connections that changed: their elements' ids, and the names of the flags that they now have. */
  readonly ports: [element: string, flags: string[]][];
}

export interface Replay {
  readonly steps: readonly ReplayStep[];
  readonly isWhole: boolean;
}

interface Port {
  readonly element: string;
  /** The name of the processor at the other end. */
  readonly neighbour: string;
}

export function replayOf({ profile, events }: TracedRun): Replay {
  const { kinds, nodes, details } = events;
  const laneNames = laneNamesOf(profile);
  const byId = new Map<number, { name: string; inputs: Port[]; outputs: Port[] }>(
    profile.processors.map(({ id, name }) => [id, { name, inputs: [], outputs: [] }]),
  );
  for (const { id, name, outputs } of profile.processors) {
    for (const [output, { to, input }] of outputs.entries()) {
      const element = connectionElement(id, output);
      byId.get(id)!.outputs[output] = { element, neighbour: byId.get(to)!.name };
      byId.get(to)!.inputs[input] = { element, neighbour: name };
    }
  }

  const flags = new Map<string, number>();
  const steps: ReplayStep[] = [];
  const last = kinds.lastIndexOf(EventKind.prepare);
  let at = 0;
  for (; at <= last && steps.length < MAX_STEPS; at++) {
    const processor = byId.get(nodes[at]!);
    if (!processor) continue;
    const element = processorElement(nodes[at]!);
    const who = `${processor.name}, on ${laneNames[events.lanes[at]!]},`;
    if (kinds[at] === EventKind.work) {
      const story = `${who} has worked for ${readableTime(events.endsMs[at]! - events.startsMs[at]!)}.`;
      steps.push({ element, status: "Executing · worked", story, ports: [] });
    }
    if (kinds[at] !== EventKind.prepare) continue;

    const answer = events.statuses[details[at]!]!;
    const ports: ReplayStep["ports"] = [];
    const deeds = new Set<string>();
    for (const [kind, own] of [
      [EventKind.input, processor.inputs],
      [EventKind.output, processor.outputs],
    ] as const) {
      for (let port = 0; kinds[at + 1] === kind; port++) {
        const { element, neighbour } = own[port]!;
        const [before, after] = [flags.get(element) ?? 0, details[++at]!];
        if (before === after) continue;
        flags.set(element, after);
        ports.push([element, Object.entries(PortFlag).flatMap(([name, bit]) => (after & bit ? [name] : []))]);
        for (const deed of deedsOf(kind === EventKind.input, after & ~before, before & ~after, neighbour))
          deeds.add(deed);
      }
    }
    const story = `${who} ${new Intl.ListFormat("en-GB").format([...deeds, `answers ${answer}`])}.`;
    steps.push({ element, status: [NODE_STATES[answer], answer].filter(Boolean).join(" · "), story, ports });
  }
  return { steps, isWhole: at > last && !events.lacksPrepares && !events.isCutShort };
}

/** What this end of a connection did, to have set and cleared those flags. The rest was the other end's doing. */
function deedsOf(isInput: boolean, set: number, cleared: number, neighbour: string): string[] {
  const deeds: [number, string][] = isInput
    ? [
        [cleared & PortFlag.hasData, `pulls a chunk from ${neighbour}`],
        [set & PortFlag.isNeeded, `asks ${neighbour} for data`],
        [cleared & PortFlag.isNeeded, "stops asking"],
        [set & PortFlag.isFinished, `closes its input from ${neighbour}`],
      ]
    : [
        [set & PortFlag.hasData, `pushes a chunk to ${neighbour}`],
        [set & PortFlag.isFinished, `finishes its output to ${neighbour}`],
      ];
  return deeds.flatMap(([flag, deed]) => (flag ? [deed] : []));
}
