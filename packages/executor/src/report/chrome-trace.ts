import { EventKind } from "../trace/events.js";
import type { TracedRun } from "../trace/trace.js";
import { laneNamesOf } from "./lanes.js";

/** A track for each thread, with its work, steals and sleeps. */
export function chromeTraceOf({ title, profile, events }: TracedRun): string {
  const processors = new Map(profile.processors.map((processor) => [processor.id, processor]));
  const laneNames = laneNamesOf(profile);
  const lines: string[] = [];
  const add = (lane: number, event: object): void => void lines.push(JSON.stringify({ pid: 1, tid: lane, ...event }));
  const micros = (ms: number): number => Math.round(ms * 1e6) / 1000;
  const span = (startMs: number, endMs: number): object => ({
    ph: "X",
    ts: micros(startMs),
    dur: micros((micros(endMs) - micros(startMs)) / 1000),
  });
  const asleepSince = laneNames.map(() => 0);
  const sleep = (lane: number, untilMs: number): void => {
    if (untilMs > asleepSince[lane]!) add(lane, { name: "asleep", cat: "sleep", ...span(asleepSince[lane]!, untilMs) });
  };

  add(0, { ph: "M", name: "process_name", args: { name: title } });
  for (const [lane, name] of laneNames.entries()) add(lane, { ph: "M", name: "thread_name", args: { name } });
  for (const [i, kind] of events.kinds.entries()) {
    const [lane, startMs, endMs] = [events.lanes[i]!, events.startsMs[i]!, events.endsMs[i]!];
    const processor = processors.get(events.nodes[i]!);
    if (kind === EventKind.work) {
      const args = { id: processor?.id, step: processor?.step?.name };
      add(lane, { name: processor?.name, cat: "work", ...span(startMs, endMs), args });
    } else if (kind === EventKind.steal) {
      const args = { processor: processor?.name, from: laneNames[events.details[i]!] };
      add(lane, { name: "steal", cat: "steal", ph: "i", s: "t", ts: micros(startMs), args });
    } else if (kind === EventKind.awake) {
      sleep(lane, startMs);
      asleepSince[lane] = endMs;
    }
  }
  if (!events.isCutShort) for (const lane of laneNames.keys()) sleep(lane, profile.elapsedMs);
  return `{"displayTimeUnit":"ms","traceEvents":[\n${lines.join(",\n")}\n]}\n`;
}
