import { toHeader } from "@millrace/chunk";
import { toByteString } from "@millrace/chunk/internal";
import { expect, test } from "vitest";
import { rowsOf } from "../../../../test-support/pipelines.js";
import { rowsPipe, SourceFromRows } from "./source-from-rows.js";

const header = toHeader({ id: "UInt32", text: "Nullable(String)" });

test.each([0, 1, 5000])("gives %i rows back", async (length) => {
  const rows = Array.from({ length }, (_, id) => ({ id, text: id % 2 ? null : `a long naïve string ${id}` }));
  const scalars = rows.map(({ id, text }) => [id, text && toByteString(text)]);
  expect(await rowsOf(rowsPipe(header, scalars), [SourceFromRows])).toEqual(rows);
});

test("refuses a row of the wrong width", () => {
  expect(() => rowsPipe(header, [[1]])).toThrow("do not match");
});
