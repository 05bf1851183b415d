import type { Origin, Query, Rows, Traits } from "../pipelines/plan.js";
import type { Scenario } from "../simulation/scenario.js";
import type { SearchOptions } from "./search.js";

export const lists = (streams: readonly (readonly Rows[])[], traits: Traits = {}): Origin => ({
  kind: "lists",
  streams,
  ...traits,
});

export const on = (workers: number, query: Query): Scenario => ({ workers, queries: [query] });

const ON_CALLER: Traits = { placement: "caller" };
const CANCEL = { kind: "cancel", at: 0 } as const;

/** With the options that `npm run check -- search` uses. Without any, it covers every schedule. */
export interface Case extends SearchOptions {
  readonly scenario: Scenario;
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
    preemptions: 1,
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
  "two-workers": { isCallerFirst: true, scenario: on(2, { origin: lists([[]]), sinks: {} }) },
  concat: {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "concat" }], sinks: {} }),
  },
  resize: {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "resize", streams: 1 }], sinks: {} }),
  },
  "strict-resize": {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "strictResize", streams: 2 }], sinks: {} }),
  },
  fork: {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "fork", streams: 2 }], sinks: {} }),
  },
  copy: {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1], [2]]]), stages: [{ kind: "copy", streams: 2 }], sinks: {} }),
  },
  "delayed-ports": {
    preemptions: 1,
    scenario: on(2, { origin: lists([[[1]], [[2]]]), stages: [{ kind: "delay", main: 1 }], sinks: {} }),
  },
  limit: {
    preemptions: 1,
    scenario: on(2, {
      origin: lists([[[1], [2]], [[3]]]),
      stages: [{ kind: "limit", offset: 1, limit: 1 }],
      sinks: {},
    }),
  },
};
