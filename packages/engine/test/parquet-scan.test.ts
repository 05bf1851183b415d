// A Parquet scan keeps dictionaries' codes and leaves out rows. Queries must give what they give on the plain rows.
import { expect, test } from "vitest";
import { CheckedEngine, temporaryFiles } from "./checked-engine.js";

const ROWS = `(SELECT number AS n, concat('a rather long name ', toString(intDiv(n, 7) % 11)) AS name,
  if(n % 5 = 0, NULL, toString(n % 3)) AS maybe, if(n % 100 = 99, 'none', toString(n % 4)) AS digits,
  arrayMap(i -> toString(i + n % 2), range(n % 3)) AS tags FROM numbers(5000))`;
const path = temporaryFiles()("coded.parquet", "");
const engine = await CheckedEngine.open({ threads: 2 }, async (db) => {
  await db.exec(`INSERT INTO FUNCTION file('${path}') SELECT * FROM ${ROWS}
    SETTINGS engine_file_truncate_on_insert = 1, output_format_parquet_row_group_size = 2000`);
});

async function expectSameAnswer(query: string) {
  const from = (table: string) => engine.text(query.replace("FROM t", `FROM ${table}`));
  expect(await from(`file('${path}')`)).toBe(await from(ROWS));
}

test.each([
  "SELECT name, maybe, count(), sum(n) FROM t GROUP BY name, maybe ORDER BY name, maybe",
  "SELECT upper(name) AS u, isNull(maybe) AS m, min(n) FROM t WHERE n % 3 != 1 GROUP BY u, m ORDER BY u, m",
  "SELECT assumeNotNull(nullIf(digits, '1')) = '2' AS k, nullIf(digits, '1') AS d, count() FROM t GROUP BY k, d ORDER BY d",
  "SELECT n, splitByChar(' ', name), concat(maybe, '!'), (name, reverse(name)) FROM t LIMIT 900 OFFSET 1500",
  "SELECT sum(n) FROM t WHERE name LIKE '%1%' OR n < 9",
  "SELECT sum(toUInt8(digits)) FROM t WHERE n % 100 != 99",
  "SELECT sum(if(n % 100 = 99, 0, toUInt8(digits))) FROM t",
  "SELECT uniqExact(concat(name, toString(rand64()))), uniqExact(name) FROM t",
  "SELECT sum(arraySum(x -> x + length(lower(name)), [n, 1])) FROM t",
  "SELECT tags[2] AS tag, count() FROM t GROUP BY tag ORDER BY tag",
  "SELECT tag, count() FROM t LEFT ARRAY JOIN tags AS tag GROUP BY tag ORDER BY tag",
  "SELECT arrayMap(tag -> concat(tag, lower(name)), tags) AS k, count() FROM t GROUP BY k ORDER BY k",
  "SELECT name, maybe, count() FROM t GROUP BY ROLLUP(name, maybe) ORDER BY ALL",
  "SELECT name, count() FROM t AS a FULL JOIN numbers(6000) AS b ON n = b.number + 900 GROUP BY name ORDER BY name",
  "SELECT n, name FROM t WHERE n % 2 = 0 LIMIT 2 BY name",
  "SELECT DISTINCT maybe, digits FROM t ORDER BY ALL",
])("with codes: %s", expectSameAnswer);

test.each([
  "SELECT * FROM t ORDER BY n DESC LIMIT 3 OFFSET 2",
  "SELECT n, tags FROM t ORDER BY name DESC, n DESC LIMIT 4",
  "SELECT n + 1 AS m, maybe FROM t ORDER BY maybe NULLS FIRST, m DESC LIMIT 1001",
  "SELECT n FROM t WHERE n % 1000 = 999 AND maybe != '7' ORDER BY digits, n DESC LIMIT 4",
  "SELECT n, name FROM t WHERE length(tags) = 2 ORDER BY n LIMIT 3",
  "SELECT n, name FROM t WHERE digits != 'none' AND intDiv(9, toUInt8(digits) + n % 7 + 1) = 1 ORDER BY n LIMIT 3",
  "SELECT n, name FROM (SELECT * FROM t WHERE n > 9) WHERE rand() >= 0 AND n % 9 = 0 ORDER BY n LIMIT 3",
  "SELECT count() FROM (SELECT n FROM t ORDER BY name LIMIT 1 WITH TIES)",
  "SELECT n, name FROM t ORDER BY n LIMIT 1 BY name LIMIT 3",
])("with the first rows alone: %s", expectSameAnswer);

test.each([
  "SELECT count(maybe), countIf(maybe IS NULL), sum(n) FROM t",
  "SELECT name, count(maybe), countIf(maybe, n > 9) FROM t WHERE n % 97 < 3 GROUP BY name ORDER BY name",
  "SELECT maybe IS NULL AS k, count() FROM t GROUP BY k ORDER BY k",
  "SELECT count(maybe), max(maybe), count(DISTINCT maybe) FROM t",
  "SELECT count(a), min(b) FROM (SELECT maybe AS a, maybe AS b, n FROM t) WHERE n > 10",
  "SELECT count(maybe) FROM t WHERE maybe != '1'",
  "SELECT count(nullIf(maybe, '1')), sum(isNull(nullIf(maybe, '2'))) FROM t",
  "SELECT countIf(maybe, maybe = '2'), count(maybe) FROM t",
  "SELECT sum(arraySum(x -> x + isNull(maybe) + (ifNull(maybe, '') = '1'), [n])) FROM t",
])("with NULLs alone: %s", expectSameAnswer);

test("a short scan with little to do takes one stream", async () => {
  const sourcesOf = async (columns: string) =>
    (await engine.text(`EXPLAIN PIPELINE SELECT ${columns} FROM file('${path}')`)).match(/ParquetSource( × \d)?/)![0];
  expect(await sourcesOf("sum(n + 1)")).toBe("ParquetSource");
  for (const columns of ["uniqExact(n)", "max(upper(name))", "sum(rand(n))", "n"])
    expect(await sourcesOf(columns)).toBe("ParquetSource × 2");
});

test("a function fails on a value that a row has", async () => {
  expect((await engine.failure(`SELECT sum(toUInt8(digits)) FROM file('${path}')`)).code).toBe("CANNOT_PARSE_TEXT");
});
