import { expect, test } from "vitest";
import { Executor } from "../src/index.js";
import { readableBytes, readableRows, readableTime } from "../src/report/readable.js";
import { collect, discard, failure, numbers, sharedExecutor } from "./support.js";

const executor = sharedExecutor();
const eventsOf = async ({ trace }) => JSON.parse(await trace.chrome()).traceEvents;

test("there is no trace unless it is asked for", async () => {
  expect((await executor.run(numbers(3).to(discard), { timing: true })).trace).toBeUndefined();
});

test("Chrome's format has every call to work, and no thread works while it works or sleeps", async () => {
  const profile = await executor.run(numbers(300, 2).resize(1).to(discard), { trace: true });
  const events = await eventsOf(profile);
  const lanes = events.filter(({ name }) => name === "thread_name");
  expect(lanes.map(({ args }) => args.name)).toEqual(["caller", "worker 1", "worker 2"]);
  for (const { id, jobs, workMs } of profile.processors) {
    const calls = events.filter(({ cat, args }) => cat === "work" && args.id === id);
    expect(calls).toHaveLength(jobs);
    expect(calls.reduce((sum, { dur }) => sum + dur / 1000, 0)).toBeCloseTo(workMs, 2);
  }
  for (const [lane, { steals }] of profile.threads.entries()) {
    const own = events.filter(({ tid }) => tid === lane);
    expect(own.filter(({ cat }) => cat === "steal")).toHaveLength(steals);
    const spans = own.filter(({ ph }) => ph === "X").sort((a, b) => a.ts - b.ts || a.dur - b.dur);
    expect(spans.some(({ cat }) => cat === "sleep")).toBe(true);
    expect(spans.filter(({ ts, dur }, i) => ts + dur > spans[i + 1]?.ts + 0.002)).toEqual([]);
  }
});

test("a cancelled run keeps its trace, which counts for neither its peak nor its limit", async () => {
  const run = executor.pull(numbers(), { trace: true, limits: { maxMemoryBytes: 2 ** 20 } });
  await run.pull();
  await run.cancel();
  await expect(run.pull()).rejects.toMatchObject(failure("QUERY_WAS_CANCELLED"));
  expect(run.profile.peakMemoryBytes).toBeLessThan(2 ** 20);
  expect(await eventsOf(run.profile)).toContainEqual(expect.objectContaining({ name: "Numbers" }));
});

test("a full trace ends early and says so, and the run goes on", async () => {
  const small = new Executor({ threads: 1, memoryLimit: 2 ** 23 });
  const run = small.pull(numbers(8000), { trace: true });
  expect(await collect(run)).toHaveLength(8000);
  expect(await run.profile.trace.html()).toContain("The trace filled up after");
  await small.close();
});

test("figures have three digits", () => {
  expect([0, 1, 999, 999.6, 12_345, 999_499, 999_500].map(readableRows).join()).toBe(
    "0 rows,1 row,999 rows,1.00 thousand rows,12.3 thousand rows,999 thousand rows,1.00 million rows",
  );
  expect([readableBytes(9996), readableTime(0.02), readableTime(4_000_000)]).toEqual(["10.0 kB", "20 µs", "4000 s"]);
});
