import type { Profile } from "../query/profile.js";
import type { Events } from "./events.js";

/**
 * What each thread did in a run with the `trace` option, and when.
 *
 * @example
 * const { trace } = await executor.run(pipeline, { trace: true });
 * await writeFile("profile.html", await trace.html());
 */
export interface Trace {
  /** One page that needs no other file: the graph, a timeline, the bottleneck and a replay. */
  html(): Promise<string>;
  /** JSON in Chrome's trace event format, which Perfetto and `chrome://tracing` open. */
  chrome(): Promise<string>;
}

export interface TracedRun {
  readonly title: string;
  readonly profile: Profile;
  readonly events: Events;
}

/** The writers are loaded when they are asked for, which an ordinary start never does. */
export function traceOf(run: TracedRun): Trace {
  return {
    html: async () => (await import("../report/page/page.js")).pageOf(run),
    chrome: async () => (await import("../report/chrome-trace.js")).chromeTraceOf(run),
  };
}
