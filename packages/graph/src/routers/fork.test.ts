import fc from "fast-check";
import { expect, test } from "vitest";
import { pipeOf, rowsOf } from "../../../../test-support/pipelines.js";
import { header, play, scenes } from "../../../../test-support/routers.js";
import { concat, copy, fork } from "./specs.js";

const cases = [fork, copy].flatMap((router) => [1, 2, 3].map((outputs) => [router.name, outputs, router]));

test.each(cases)("%s gives every chunk to each of %i outputs until that one closes", (_, outputs, router) => {
  fc.assert(
    fc.property(scenes(1, outputs, true), (scene) => {
      const received = play(router(header, outputs), scene, (seen) => {
        const counts = seen.received.map((ids) => ids.length).filter((count, port) => count < scene.quotas[port]);
        expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(router === fork ? 1 : 2);
      });
      expect(received).toEqual(scene.quotas.map((quota) => scene.chunks[0].slice(0, quota)));
    }),
  );
});

test.each([fork, copy])("a fan-out into a Concat is reported as stuck, and does not hang", async (router) => {
  const source = pipeOf(header, [[{ id: [1] }, { id: [2] }]]);
  await expect(rowsOf(source.throughAll(router(header, 2)).throughAll(concat(header, 2)))).rejects.toThrow(
    "Pipeline stuck",
  );
});
