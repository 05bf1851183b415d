import type { StepTag } from "@millrace/graph";
import type { ProcessorProfile, Profile } from "../query/profile.js";
import { readableBytes, readableReading, readableRows, readableShare, readableTime } from "./readable.js";

type Figure = "jobs" | "workMs" | "needDataMs" | "portFullMs" | "rowsIn" | "bytesIn" | "rowsOut" | "bytesOut";

/** Processors that do the same job side by side. */
export interface Group {
  /** Their name, and their number if there are several. */
  readonly label: string;
  readonly step: StepTag | undefined;
  /** Whether an expansion added them. */
  readonly isAdded: boolean;
  /** How many connections lie between them and the end of the pipeline. */
  readonly depth: number;
  readonly members: readonly ProcessorProfile[];
}

export function total(processors: readonly ProcessorProfile[], figure: Figure): number {
  return processors.reduce((sum, processor) => sum + processor[figure], 0);
}

/** In the order of their first processors. */
export function groupsOf({ processors }: Profile): Group[] {
  const depths = depthsOf(processors);
  const groups = new Map<string, ProcessorProfile[]>();
  for (const processor of processors) {
    const { id, name, step, parent } = processor;
    // Without a plan, only its place tells one use of a processor from another.
    const key = JSON.stringify([name, step ?? depths.get(id), parent === undefined]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(processor);
  }
  return [...groups.values()].map((members) => {
    const { name, step, parent } = members[0]!;
    const label = members.length > 1 ? `${name} × ${members.length}` : name;
    const depth = members.reduce((most, { id }) => Math.max(most, depths.get(id)!), 0);
    return { label, step, isAdded: parent !== undefined, depth, members };
  });
}

/** By the longest way. Where an expansion has closed a loop, the connection that leads back counts as an end. */
function depthsOf(processors: readonly ProcessorProfile[]): Map<number, number> {
  const byId = new Map(processors.map((processor) => [processor.id, processor]));
  const depths = new Map<number, number>();
  const depthOf = (id: number): number => {
    if (!depths.has(id)) {
      depths.set(id, -1);
      depths.set(
        id,
        byId.get(id)!.outputs.reduce((most, { to }) => Math.max(most, 1 + depthOf(to)), 0),
      );
    }
    return depths.get(id)!;
  };
  for (const { id } of processors) depthOf(id);
  return depths;
}

/** What passed through some processors, what they worked and what they waited, each summed over them all. */
export function figuresOf(processors: readonly ProcessorProfile[]): string[] {
  const sum = (figure: Figure): number => total(processors, figure);
  return [
    `${readableRows(sum("rowsIn"))} → ${readableRows(sum("rowsOut"))}`,
    `${readableBytes(sum("bytesIn"))} → ${readableBytes(sum("bytesOut"))}`,
    `work ${readableTime(sum("workMs"))}`,
    `waited ${readableTime(sum("needDataMs"))} for input, ${readableTime(sum("portFullMs"))} for output`,
  ];
}

/** The workers, or the caller if it ran alone. */
export function threadCountOf({ threads }: Profile): number {
  return Math.max(1, threads.length - 1);
}

/**
 * The group whose work would take longest if all threads were its own: shared evenly, or as long as its busiest
 * member's. So one processor that every row must pass outranks many that worked longer between them.
 */
export function findBottleneck(
  profile: Profile,
  groups: readonly Group[],
): { readonly group: Group; readonly verdict: string } | undefined {
  const threads = threadCountOf(profile);
  const leastMs = ({ members }: Group): number =>
    members.reduce((most, { workMs }) => Math.max(most, workMs), total(members, "workMs") / threads);
  const [group] = groups.toSorted((a, b) => leastMs(b) - leastMs(a));
  if (!group || leastMs(group) === 0) return undefined;
  const allWorkMs = total(profile.processors, "workMs");
  const verdict = [
    `${group.label}${group.step ? ` in ${group.step.name}` : ""}`,
    `, with ${readableShare(total(group.members, "workMs"), allWorkMs)} of the work`,
    threads > 1 && group.members.length === 1 ? ", on one thread at a time. " : ". ",
    `It alone needs ${readableTime(leastMs(group))} of the ${readableTime(profile.elapsedMs)}.`,
  ];
  return { group, verdict: verdict.join("") };
}

/** The run as a whole, as titles and their texts. */
export function summaryOf(profile: Profile): [title: string, text: string][] {
  const threads = threadCountOf(profile);
  const busy = readableShare(total(profile.processors, "workMs"), threads * profile.elapsedMs);
  return [
    ["Time", readableTime(profile.elapsedMs)],
    ["Read", readableReading(profile)],
    ["Peak memory", readableBytes(profile.peakMemoryBytes)],
    ["Threads", `${threads}, at work for ${busy} of the time`],
  ];
}
