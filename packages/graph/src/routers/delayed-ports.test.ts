import fc from "fast-check";
import { expect, test } from "vitest";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { repeat } from "../pipeline/spec.js";
import { delayedPorts } from "./specs.js";

test.each([
  [1, 1, 0],
  [2, 2, 0],
  [0, 2, 1],
  [1, 1, 2],
  [2, 0, 1],
  [0, 1, 0],
])("holds delayed pairs back, and closes every port: %i main, %i delayed, %i signals", (main, delayed, signals) => {
  const pairs = main + delayed;
  const spec = delayedPorts({
    main: repeat(header, main),
    delayed: repeat(header, delayed),
    signals: repeat(header, signals),
  });
  const isDelayed = (port) => port >= main && port < pairs;
  fc.assert(
    fc.property(scenes(pairs, pairs, true), (scene) => {
      const received = play(spec, { ...scene, chunks: [...scene.chunks, ...repeat([], signals)] }, ({ inputs }) => {
        const isHolding = inputs.some(({ isOver }, port) => !isDelayed(port) && !isOver);
        expect(isHolding && inputs.some(({ isAsked }, port) => isDelayed(port) && isAsked)).toBe(false);
      });
      expect(received).toEqual(scene.chunks.map((ids, port) => ids.slice(0, scene.quotas[port])));
    }),
  );
});

test("refuses a chunk on a signal", () => {
  const spec = delayedPorts({ delayed: [header], signals: [header] });
  expect(() => play(spec, { chunks: [[], [0]], quotas: [Infinity], seed: 1 })).toThrow("has no output");
});
