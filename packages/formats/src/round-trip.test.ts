import { typeName } from "@millrace/chunk";
import { withNullable } from "@millrace/chunk/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readBack, written } from "../../../test-support/format-files.js";
import { anyTable, FLAT_TYPES, tableOf } from "../../../test-support/random-tables.js";

const WITH_TYPES = [
  ...["Arrow", "ArrowStream", "Native", "Parquet", "JSON", "JSONCompact"],
  ...["TSVWithNamesAndTypes", "JSONCompactEachRowWithNamesAndTypes"],
];
// A CSV header names a Tuple's elements and not the whole.
const WITH_STRUCTURE = [
  ...["CSV", "CSVWithNames", "CSVWithNamesAndTypes", "TSV", "TSVWithNames"],
  ...["JSONEachRow", "JSONCompactEachRow", "JSONCompactEachRowWithNames", "Values"],
];

const everyFlatType = tableOf(FLAT_TYPES.flatMap((type) => [type, withNullable(type, true)]));
const anySettings = fc.record({
  max_threads: fc.integer({ min: 1, max: 3 }),
  output_format_parquet_row_group_size: fc.constantFrom(7, 50, 1000),
  output_format_parquet_compression_method: fc.constantFrom("snappy", "gzip", "none"),
  output_format_json_quote_64bit_integers: fc.boolean(),
});

/** JSON has null for a float that is not finite. */
const isLostInJson = (datum) =>
  Array.isArray(datum) ? datum.some(isLostInJson) : typeof datum === "number" && !Number.isFinite(datum);

test.each([...WITH_TYPES, ...WITH_STRUCTURE])(
  "%s gives back every type and value",
  async (format) => {
    const roundTrips = async ({ header, chunks: all }, settings) => {
      const chunks = format.startsWith("JSON") ? all.map((rows) => rows.filter((row) => !isLostInJson(row))) : all;
      const structure = WITH_STRUCTURE.includes(format) ? header : undefined;
      expect(await readBack(format, await written(format, header, chunks, settings), { structure })).toEqual({
        types: header.map(({ type }) => typeName(type)),
        rows: chunks.flat(),
      });
    };
    await fc.assert(fc.asyncProperty(everyFlatType, anySettings, roundTrips), { numRuns: 2 });
    await fc.assert(fc.asyncProperty(anyTable, anySettings, roundTrips), { numRuns: 20 });
  },
  30_000,
);
