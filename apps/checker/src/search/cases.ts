import type { Origin, Query, Rows, Traits } from "../pipelines/plan.js";
import type { Scenario } from "../simulation/scenario.js";

export const lists = (streams: readonly (readonly Rows[])[], traits: Traits = {}): Origin => ({
  kind: "lists",
  streams,
  ...traits,
});

export const on = (workers: number, query: Query): Scenario => ({ workers, queries: [query] });

const ON_CALLER: Traits = { placement: "caller" };
const CANCEL = { kind: "cancel", at: 0 } as const;

export interface Case {
  readonly scenario: Scenario;
  /** The bound that `npm run check -- search` uses. Without one, it covers every schedule. */
  readonly preemptions?: number;
}

/** The caller is a thread too, so one worker makes two threads. An interruption may come at any step. */
export const CASES: Readonly<Record<string, Case>> = {
  "one-chunk": { scenario: on(1, { origin: lists([[[1]]]), sinks: {} }) },
  "sink-on-caller": { scenario: on(1, { origin: lists([[[1], [2]]]), sinks: ON_CALLER }) },
  cancel: { scenario: on(1, { origin: lists([[[1]]], { hasHooks: true }), sinks: {}, interruption: CANCEL }) },
  "full-queue": { scenario: on(1, { origin: lists([[[1], [2], [3]]]) }) },
  latch: { scenario: on(1, { origin: lists([[[1]]], { waitsOn: "latch" }), sinks: {} }) },
  promise: { scenario: on(1, { origin: lists([[[1]]], { waitsOn: "promise" }), sinks: ON_CALLER }) },
  "cancel-reading": {
    scenario: on(1, {
      origin: lists([[[1]]], { waitsOn: "latch" }),
      sinks: {},
      interruption: { kind: "cancelReading", at: 0 },
    }),
  },
  "cancel-expansion": {
    scenario: on(1, {
      origin: { kind: "expand", parts: [{ origin: lists([[[1]]], { hasHooks: true }) }] },
      sinks: {},
      interruption: CANCEL,
    }),
  },
  "worker-dies": { scenario: { ...on(1, { origin: lists([[[1]]]), sinks: {} }), workerDiesAt: 0 } },
  "two-workers": { scenario: on(2, { origin: lists([[]]), sinks: {} }) },
  concat: { scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "concat" }], sinks: {} }) },
  resize: { scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "resize", streams: 1 }], sinks: {} }) },
  "strict-resize": {
    scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "strictResize", streams: 2 }], sinks: {} }),
  },
  fork: { scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "fork", streams: 2 }], sinks: {} }) },
  copy: { scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "copy", streams: 2 }], sinks: {} }) },
  "delayed-ports": {
    scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "delay", main: 1 }], sinks: {} }),
  },
  limit: {
    scenario: on(2, {
      origin: lists([[[1], [2]], [[3]]]),
      stages: [{ kind: "limit", offset: 1, limit: 1 }],
      sinks: {},
    }),
  },
};
