import fc from "fast-check";
import { expect, test } from "vitest";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { strictResize } from "./specs.js";

// What it has in common with Resize is tested beside that.

test.each([1, 2])("asks no more inputs at once than its %i outputs", (outputs) => {
  fc.assert(
    fc.property(scenes(4, outputs, true), (scene) => {
      play(strictResize(header, 4, outputs), scene, ({ inputs }) => {
        expect(inputs.filter(({ isAsked }) => isAsked).length).toBeLessThanOrEqual(outputs);
      });
    }),
  );
});

test("a chunk whose output closed goes to another", () => {
  const chunks = [
    [0, 1, 2],
    [3, 4, 5],
  ];
  const results = Array.from({ length: 200 }, (_, i) =>
    play(strictResize(header, 2, 2), { chunks, quotas: [1, Infinity], seed: i + 1 }).flat(),
  );
  // An output that was finished as spare cannot take over, so each stream is seen as far as a prefix, but for the
  // one chunk that may have been pushed before the close.
  for (const ids of results) {
    const skipped = chunks.flatMap((stream) =>
      stream.filter((id) => !ids.includes(id) && stream.some((later) => later > id && ids.includes(later))),
    );
    expect(skipped.length).toBeLessThanOrEqual(1);
  }
  expect(results.some((ids) => ids.length === 6)).toBe(true);
});
