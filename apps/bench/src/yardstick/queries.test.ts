import { expect, test } from "vitest";
import { filesNamedIn, loadQueries, parseQueries, selectQueries } from "./queries.js";

const queries = parseQueries(`-- A comment that mentions a "duckdb:" line.

-- join-one
SELECT 1 FROM file('a.csv'), file('b.csv'), file('a.csv');
-- numbers\r
SELECT 2 FROM numbers(3);\r
-- duckdb: SELECT 2 FROM range(3);
`);

test("a query has a name and a spelling for DuckDB, given or derived", () => {
  expect(queries).toEqual([
    {
      name: "join-one",
      sql: "SELECT 1 FROM file('a.csv'), file('b.csv'), file('a.csv')",
      duckdbSql: "SELECT 1 FROM 'a.csv', 'b.csv', 'a.csv'",
    },
    { name: "numbers", sql: "SELECT 2 FROM numbers(3)", duckdbSql: "SELECT 2 FROM range(3)" },
  ]);
  expect(queries.map(({ sql }) => filesNamedIn(sql))).toEqual([["a.csv", "b.csv"], []]);
});

test("a nameless query and a repeated name are refused", () => {
  expect(() => parseQueries("-- a\nSELECT 1;\nSELECT 2;")).toThrow("line 3 has no name");
  expect(() => parseQueries("-- a\nSELECT 1;\n-- a\nSELECT 2;")).toThrow("Two queries are named a");
});

test("patterns match whole names, and select each query once in file order", () => {
  const names = (...patterns) => selectQueries(queries, patterns).map(({ name }) => name);
  expect(names("join-*")).toEqual(["join-one"]);
  expect(names("number?", "*")).toEqual(["join-one", "numbers"]);
  for (const pattern of ["join", "join.one", "("]) expect(() => names(pattern)).toThrow("No query matches");
});

test("the yardstick's own file parses", () => {
  expect(loadQueries(["*"])).toHaveLength(28);
});
