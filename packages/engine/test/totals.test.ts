import { expect, test } from "vitest";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 3 }, (db) =>
  db.defineAggregate("longest", {
    args: ["String"],
    returns: "UInt32",
    init: () => 0,
    add: (most, text) => Math.max(most, text.length),
    merge: (a, b) => Math.max(a, b),
    finish: (most) => most,
  }),
);

const SQL = "SELECT number AS k, count() AS n FROM numbers(2) GROUP BY k WITH TOTALS ORDER BY k SETTINGS extremes = 1";
const written = (format) => engine.use((db) => db.query(SQL).text(format));

test("the library gives totals and extremes beside the rows", () =>
  engine.use(async (db) => {
    const result = db.query(SQL);
    expect(result.totals).toBeUndefined();
    expect(await result.rows({ int64: "bigint" })).toHaveLength(2);
    expect(result.totals).toEqual({ k: 0n, n: 2n });
    expect(result.extremes).toEqual({ min: { k: 0n, n: 1n }, max: { k: 1n, n: 1n } });
  }));

test.each([
  ["CSV", "0,1\n1,1\n\n0,2\n\n0,1\n1,1\n"],
  ["JSONCompactEachRow", "[0, 1]\n[1, 1]\n"],
  ["Values", "(0,1),(1,1)"],
])("%s", async (format, text) => {
  expect(await written(format)).toBe(text);
});

test("JSON has them as members", async () => {
  expect(JSON.parse(await written("JSONCompact"))).toMatchObject({
    totals: [0, 2],
    extremes: { min: [0, 1], max: [1, 1] },
    rows: 2,
  });
  expect(JSON.parse(await written("JSON")).totals).toEqual({ k: 0, n: 2 });
});

test("the formats for people give them titles", async () => {
  expect(await written("PrettyCompact")).toMatch(/┘\n\nTotals:\n.*\n1\. │ 0 │ 2 │\n.*\n\nExtremes:\n/);
  expect(await written("Vertical")).toMatch(/\n\n\nTotals:\n─+\nk: 0\nn: 2\n\nMin:\n─+\nk: 0\nn: 1\n\nMax:\n/);
});

test("a user's aggregate has subtotals and totals", async () => {
  const sql =
    "SELECT number > 9 AS k, longest(toString(number)) AS n FROM numbers(101) GROUP BY ROLLUP(k) WITH TOTALS ORDER BY k, n";
  expect(await engine.text(sql)).toBe("0\t1\n0\t3\n1\t3\n\n0\t3\n");
});
