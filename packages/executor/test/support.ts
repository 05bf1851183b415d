import { randomUUID } from "node:crypto";
import { type ModuleExport, Pipe, sink, source } from "@millrace/graph";
import { afterAll, afterEach, expect, onTestFinished, vi } from "vitest";
import { Executor } from "../src/index.js";

export const header = { n: "UInt32" };

/** One executor for a file's tests. After each test its heap must be as empty as it began. */
export function sharedExecutor(threads = 2): Executor {
  const executor = new Executor({ threads, memoryLimit: 2 ** 28 });
  const idleBytes = executor.memoryUsage;
  afterEach(() => expect(executor.memoryUsage).toBe(idleBytes));
  afterAll(() => executor.close());
  return executor;
}

export function fixture(name: string, file = "processors"): ModuleExport {
  return { module: new URL(`fixtures/${file}.mjs`, import.meta.url), export: name };
}

/** The numbers below `limit`, one to a batch, dealt among the streams. */
export function numbers(limit = Number.POSITIVE_INFINITY, streams = 1): Pipe {
  const code = function* ({ index, count, options }) {
    for (let n = index; n < options; n += count) yield { n: [n] };
  };
  return Pipe.from(source(code, { header, options: limit, name: "Numbers" }), streams);
}

/** Gives the row 0, and then waits for ever. */
export function stalled(): Pipe {
  const code = async function* () {
    yield { n: [0] };
    await new Promise(() => {});
  };
  return Pipe.from(source(code, { header }));
}

export const discard = sink(() => {});

export async function collect(batches): Promise<number[]> {
  const parts = [];
  for await (const batch of batches) parts.push([...batch.values[0]]);
  return parts.flat();
}

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
export const sorted = (values: number[]): number[] => values.toSorted((a, b) => a - b);
export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
export const eventually = (check: () => void): Promise<void> => vi.waitFor(check, { timeout: 30_000, interval: 2 });

export function failure(code: string, message = "") {
  return { code, message: expect.stringContaining(message) };
}

/** Hears what code on any thread posts to the `BroadcastChannel` of this name. */
export function listen(): { name: string; heard: unknown[] } {
  const channel = new BroadcastChannel(randomUUID());
  const heard = [];
  channel.onmessage = ({ data }) => heard.push(data);
  onTestFinished(() => channel.close());
  return { name: channel.name, heard };
}
