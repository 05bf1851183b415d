import fc from "fast-check";
import { expect, test } from "vitest";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { concat } from "./specs.js";

test.each([1, 2, 4])("drains %i inputs in turn, asking only the current one, whenever its output closes", (inputs) => {
  fc.assert(
    fc.property(scenes(inputs, 1, true), (scene) => {
      const [received] = play(concat(header, inputs), scene, (seen) => {
        const current = seen.inputs.findIndex(({ isOver }) => !isOver);
        expect(seen.inputs.some(({ isAsked }, port) => isAsked && port > current)).toBe(false);
      });
      expect(received).toEqual(scene.chunks.flat().slice(0, scene.quotas[0]));
    }),
  );
});

test("refuses a count of inputs that is not a whole number from 1", () => {
  for (const inputs of [0, 1.5]) expect(() => concat(header, inputs)).toThrow("must be 1 or more");
});
