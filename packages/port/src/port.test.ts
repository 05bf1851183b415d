import { once } from "node:events";
import { Worker } from "node:worker_threads";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputEnd, inspectPort, MAX_HANDLE, OutputEnd, PortError } from "./index.js";

// The protocol's table, written over plain fields. Each entry returns [result, whether it bumps], or nothing if
// its precondition fails.
const MODEL = {
  push: (m, handle) => (m.handle ? undefined : [void Object.assign(m, { handle }), true]),
  finish: (m) => raise(m, "finished"),
  setNeeded: (m) => [m.handle !== 0 || m.finished, raise(m, "needed")[1]],
  setNotNeeded: (m) => [void Object.assign(m, { needed: false }), false],
  pull: (m) => (m.handle && m.needed ? [take(m), true] : undefined),
  pullAndPause: (m) => (m.handle ? [take(Object.assign(m, { needed: false })), false] : undefined),
  close: (m) => raise(Object.assign(m, { closed: true }), "finished"),
};

function raise(model, flag) {
  const wasClear = !model[flag];
  model[flag] = true;
  return [undefined, wasClear];
}

function take(model) {
  const { handle } = model;
  model.handle = 0;
  return handle;
}

const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(MODEL)), fc.integer({ min: 1, max: MAX_HANDLE })), {
  maxLength: 40,
  size: "max",
});

test.each([
  ["on one thread", undefined],
  ["with an input that moves between threads", 2],
])("both ends follow the model, %s", (_, closedIndex) => {
  const property = fc.property(steps, (operations) => {
    const words = new Int32Array(new SharedArrayBuffer(12));
    const bumps = { output: 0, input: 0 };
    const output = new OutputEnd(words, 1, { bump: () => bumps.output++ });
    const newInput = () => new InputEnd(words, 1, { bump: () => bumps.input++ }, closedIndex);
    const model = { handle: 0, needed: false, finished: false, closed: false };
    let input = newInput();

    for (const [name, handle] of operations) {
      if (closedIndex) input = newInput();
      const side = name === "push" || name === "finish" ? "output" : "input";
      const act = () => {
        if (side === "output") return output[name](handle);
        return name === "pullAndPause" ? input.pull(true) : input[name]();
      };
      const expectedBumps = { ...bumps };
      const outcome = MODEL[name](model, handle);
      if (outcome) expect(act()).toBe(outcome[0]);
      else expect(act).toThrow(PortError);
      if (outcome?.[1]) expectedBumps[side]++;

      const hasData = model.handle !== 0;
      expect({
        bumps,
        word: inspectPort(words, 1),
        output: [output.canPush(), output.isNeeded(), output.isFinished(), output.hasData(), output.isWaitedOn()],
        input: [input.hasData(), input.isFinished()],
        neighbour: words[0],
      }).toEqual({
        bumps: expectedBumps,
        word: { handle: model.handle, hasData, isNeeded: model.needed, isFinished: model.finished },
        output: [
          model.needed && !hasData,
          model.needed,
          model.finished,
          hasData,
          model.needed && !hasData && !model.finished,
        ],
        input: [hasData, model.closed || (model.finished && !hasData)],
        neighbour: 0,
      });
    }
  });
  fc.assert(property, { numRuns: 500 });
});

test.each([0, -1, 1.5, MAX_HANDLE + 1, Number.NaN])("%d is not a handle", (handle) => {
  expect(() => new OutputEnd(new Int32Array(1), 0).push(handle)).toThrow(PortError);
});

const PRODUCER = `
  const { workerData: { url, words, connections, payloads }, parentPort } = require("node:worker_threads");
  import(url).then(({ OutputEnd }) => {
    const pushed = [];
    for (let index = 0; index < connections; index++) {
      const output = new OutputEnd(words, index, { bump: () => Atomics.notify(words, index) });
      let count = 0;
      while (count < payloads) {
        const seen = Atomics.load(words, index);
        if (output.isFinished()) break;
        if (output.canPush()) output.push(++count);
        else Atomics.wait(words, index, seen);
      }
      output.finish();
      pushed.push(count);
    }
    parentPort.postMessage(pushed);
  });`;

test("on two threads, what is pulled is what was pushed, through pauses and closes", async () => {
  const [connections, payloads] = [400, 100];
  const words = new Int32Array(new SharedArrayBuffer(4 * connections));
  const url = new URL("../dist/index.js", import.meta.url).href;
  const producer = new Worker(PRODUCER, { eval: true, workerData: { url, words, connections, payloads } });
  await once(producer, "online");
  const report = once(producer, "message");

  // Both sides sleep until bumped, so a missing bump shows as a time-out.
  const pulled = Array.from({ length: connections }, (_, index) => {
    const input = new InputEnd(words, index, { bump: () => Atomics.notify(words, index) });
    const closeAfter = index % 2 ? index % payloads : Number.POSITIVE_INFINITY;
    let count = 0;
    for (;;) {
      if (count === closeAfter) input.close();
      else input.setNeeded();
      const seen = Atomics.load(words, index);
      if (input.isFinished()) return count;
      if (!input.hasData()) expect(Atomics.wait(words, index, seen, 20_000)).not.toBe("timed-out");
      else if (input.pull(count % 3 === 0) !== ++count) throw new Error(`connection ${index} lost a payload`);
      if (count % 7 === 0) input.setNotNeeded();
    }
  });

  const [pushed] = await report;
  for (let index = 0; index < connections; index++) {
    const { handle } = inspectPort(words, index);
    expect(handle || pulled[index]).toBe(pushed[index]);
    expect(pulled[index]).toBe(index % 2 ? index % payloads : payloads);
  }
});
