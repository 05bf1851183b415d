import fc from "fast-check";
import { expect, test } from "vitest";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { describe, repeat } from "../pipeline/spec.js";
import { OrderedMerge } from "./ordered-merge.js";

const merge = (inputs) => describe(OrderedMerge, { inputs: repeat(header, inputs), outputs: [header] });

test.each([1, 2, 4])("restores the order of %i streams, whenever its output closes", (inputs) => {
  fc.assert(
    fc.property(scenes(inputs, 1, true), (scene) => {
      const inOrder = [...scene.chunks.flat().keys()];
      expect(play(merge(inputs), scene)).toEqual([inOrder.slice(0, scene.quotas[0])]);
    }),
  );
});

test("goes on without a range that never comes", () => {
  const chunks = [
    [0, 5],
    [2, 3, 4, 6, 7, 8, 9],
  ];
  for (let seed = 1; seed < 30; seed++) {
    expect(play(merge(2), { chunks, quotas: [Infinity], seed })).toEqual([[0, 2, 3, 4, 5, 6, 7, 8, 9]]);
  }
});
