import { fromByteString } from "@millrace/chunk/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyToTexts } from "../../../../../test-support/text-functions.js";

const text = fc.string({ unit: fc.constantFrom(...'ab "\\/{}[],:\n\x01é\u2028😀'), maxLength: 24 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.integer(), fc.constantFrom(null, true, false, 0.5, -1e-7)),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(fc.oneof(fc.constant("a"), text), tie("value"), { maxKeys: 4, noNullPrototype: true }),
  ),
}));
const document = fc.tuple(value, fc.nat(2)).map(([data, indent]) => JSON.stringify(data, null, indent));

function parsed(json: string): { a?: unknown } | null | undefined {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

test("a member is what JSON.parse finds", () => {
  fc.assert(
    fc.property(fc.array(document, { minLength: 20, maxLength: 30 }), (documents) => {
      const members = applyToTexts("JSONExtractRaw", documents, ["a"]).map((raw) =>
        parsed(fromByteString(String(raw))),
      );
      expect(members).toEqual(documents.map((json) => parsed(json)?.a));
    }),
    { numRuns: 50 },
  );
});

test("a damaged document is valid only if JSON.parse takes it", () => {
  const damaged = fc
    .tuple(document, fc.nat(), fc.constantFrom(0, 1, 1000), fc.constantFrom("", ...'"\\{}[],:0-. ut'))
    .map(([json, place, removed, added]) => {
      const characters = [...json];
      characters.splice(place % characters.length, removed, added);
      return characters.join("");
    });
  fc.assert(
    fc.property(fc.array(damaged, { minLength: 40, maxLength: 50 }), (texts) => {
      expect(applyToTexts("isValidJSON", texts)).toEqual(texts.map((json) => Number(parsed(json) !== undefined)));
    }),
    { numRuns: 50, seed: 1 },
  );
});
