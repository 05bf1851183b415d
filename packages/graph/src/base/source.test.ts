import { setTimeout as sleep } from "node:timers/promises";
import { ChunkReader, CodeLoader, EXECUTOR_PROCESSORS, stepDriver } from "@millrace/executor/internal";
import { expect, onTestFinished, test, vi } from "vitest";
import { heap } from "../../../../test-support/pipelines.js";
import { Pipe } from "../pipeline/pipe.js";
import { describe } from "../pipeline/spec.js";
import { Source } from "./source.js";

class Fetching extends Source {
  static readonly kind = "Fetching";
  generate() {
    this.waitFor(Promise.reject(new Error("The request was aborted")));
    this.options.abort();
  }
}

test("a promise that rejects after a cancel kept it from being awaited is no unhandled rejection", async () => {
  const onUnhandled = vi.fn();
  process.on("unhandledRejection", onUnhandled);
  onTestFinished(() => void process.off("unhandledRejection", onUnhandled));

  const controller = new AbortController();
  const pipe = Pipe.from(() => describe(Fetching, { outputs: [[]], options: controller }));
  const driver = stepDriver(heap, new CodeLoader([...EXECUTOR_PROCESSORS, Fetching]));
  const reader = new ChunkReader(driver, pipe, { signal: controller.signal });
  await expect(reader.read(() => {})).rejects.toMatchObject({ code: "QUERY_WAS_CANCELLED" });
  await sleep(0);
  expect(onUnhandled).not.toHaveBeenCalled();
});
