import fc from "fast-check";
import { expect, test } from "vitest";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { resize, strictResize } from "./specs.js";

const shapes = [
  [1, 1],
  [1, 3],
  [3, 1],
  [2, 2],
  [4, 3],
];
const cases = [resize, strictResize].flatMap((router) => shapes.map((shape) => [router.name, ...shape, router]));

test.each(cases)("%s from %i to %i passes each chunk once", (_, inputs, outputs, router) => {
  fc.assert(
    fc.property(scenes(inputs, outputs, false), (scene) => {
      expect(
        play(router(header, inputs, outputs), scene)
          .flat()
          .sort(),
      ).toEqual(scene.chunks.flat().sort());
    }),
  );
});

test.each(cases)("%s from %i to %i ends however its outputs close", (_, inputs, outputs, router) => {
  fc.assert(
    fc.property(scenes(inputs, outputs, true), (scene) => {
      const received = play(router(header, inputs, outputs), scene).flat();
      expect(new Set(received).size).toBe(received.length);
    }),
    { numRuns: 200 },
  );
});

test("an output that closed while it waited does not swallow a chunk", () => {
  fc.assert(
    fc.property(scenes(3, 2, false), (scene) => {
      const received = play(resize(header, 3, 2), { ...scene, quotas: [1, Infinity] });
      // One chunk may have been pushed to it before it closed.
      expect(received.flat().length).toBeGreaterThanOrEqual(scene.chunks.flat().length - 1);
    }),
  );
});
