import { EventKind } from "../../trace/events.js";
import type { TracedRun } from "../../trace/trace.js";
import type { Group } from "../groups.js";
import { laneNamesOf } from "../lanes.js";

/** Times are whole ticks, of which any run has this many. So an event takes 12 bytes, however long the run was. */
const TICKS = 2 ** 32 - 1;

/** Base64 of 32-bit words, in order of time: the start, end and subject of each span. */
type Spans = string;

export interface Timeline {
  readonly ticks: number;
  readonly msPerTick: number;
  /** Where the record ends, if that is before the run did. */
  readonly recordedTicks: number;
  /** The subject of work is an index in `groups`, and of a steal an index in `lanes`. */
  readonly lanes: readonly {
    readonly name: string;
    readonly work: Spans;
    readonly awake: Spans;
    readonly steals: Spans;
  }[];
  readonly groups: readonly { readonly name: string; readonly colour: string }[];
}

export function timelineOf(
  { profile, events }: TracedRun,
  groups: readonly Group[],
  colourOf: (group: Group) => string,
): Timeline {
  const msPerTick = (profile.elapsedMs || 1) / TICKS;
  const ticksOf = (ms: number): number => Math.max(0, Math.min(TICKS, Math.round(ms / msPerTick)));
  const groupOf = new Map(groups.flatMap(({ members }, index) => members.map(({ id }) => [id, index] as const)));
  const words = profile.threads.map(() => Object.values(EventKind).map((): number[] => []));
  for (const [i, kind] of events.kinds.entries()) {
    const subject = kind === EventKind.work ? groupOf.get(events.nodes[i]!)! : events.details[i]!;
    words[events.lanes[i]!]![kind]!.push(ticksOf(events.startsMs[i]!), ticksOf(events.endsMs[i]!), subject);
  }
  const spans = (lane: number, kind: number): Spans =>
    Buffer.from(new Uint32Array(words[lane]![kind]!).buffer).toString("base64");
  return {
    ticks: TICKS,
    msPerTick,
    recordedTicks: events.isCutShort ? ticksOf(events.endsMs.at(-1)!) : TICKS,
    lanes: laneNamesOf(profile).map((name, lane) => ({
      name,
      work: spans(lane, EventKind.work),
      awake: spans(lane, EventKind.awake),
      steals: spans(lane, EventKind.steal),
    })),
    groups: groups.map((group) => ({ name: group.members[0]!.name, colour: colourOf(group) })),
  };
}
