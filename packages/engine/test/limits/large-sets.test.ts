import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { connect } from "../../src/index.js";
import { CheckedEngine } from "../checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const LITTLE = { settings: { max_memory_usage: 8 << 20 } };
/** The numbers below a million, which the planner takes for a thousand rows. */
const HIDDEN = "(SELECT number * 1000 + arrayJoin(range(1000)) FROM numbers(1000))";
const COUNT = `SELECT count() FROM numbers(999990, 100) WHERE number IN ${HIDDEN}`;

describe.each([
  ["seems small", HIDDEN],
  ["is known to be large", "(SELECT number FROM numbers(1000000))"],
])("a subquery that does not fit and %s", (_, members) => {
  test.each([
    ["SELECT count() FROM numbers(999990, 100) WHERE number IN M", "10"],
    ["SELECT (SELECT count() FROM numbers(999990, 100) WHERE number NOT IN M)", "90"],
    ["SELECT count(), 5 IN M, -5 IN M, toNullable(7) NOT IN M FROM numbers(0)", "0 1 0 0"],
    ["SELECT count() FROM numbers(0) HAVING 5 IN M", "0"],
    ["SELECT count(), 5 IN (SELECT 5) FROM numbers(10) WHERE number + 2000000 IN M", "0 1"],
    ["SELECT countIf(number IN M) FROM numbers(999998, 4) GROUP BY ROLLUP(number % 2) ORDER BY 1", "1 1 2"],
    ["SELECT number, number IN M FROM numbers(999999, 2) GROUP BY number ORDER BY 1", "999999 1 1000000 0"],
    ["SELECT arrayJoin([1, 2]) IN (SELECT 1) FROM numbers(999999, 2) WHERE number IN M", "1 0"],
    [
      "SELECT sum(if(number % 2 = 0, 0, intDiv(10, number % 2) IN (SELECT 10))) FROM numbers(20) WHERE number IN M",
      "10",
    ],
  ])("%s", async (sql, expected) => {
    const text = await engine.text(sql.replace(/\bM\b/g, members), LITTLE);
    expect(text.trim().replace(/\s+/g, " ")).toBe(expected);
  });
});

test("long members become a join too", async () => {
  const sql = `SELECT count() FROM numbers(50)
    WHERE repeat(toString(number), 60) IN (SELECT repeat(toString(number + 9), 60) FROM numbers(40000))`;
  expect(await engine.text(sql, LITTLE)).toBe("41\n");
});

test.each([
  "SELECT number, number IN M FROM numbers(1, 2) GROUP BY number WITH TOTALS ORDER BY 1",
  "SELECT number, number IN M FROM numbers(99, 2) WHERE number + 1 NOT IN (SELECT 3) GROUP BY ROLLUP(number) ORDER BY 1",
  "SELECT number FROM numbers(99, 2) WHERE (number IN M AS a) OR 1 GROUP BY CUBE(number) HAVING a ORDER BY 1",
  "SELECT count(), materialize(5) IN M FROM numbers(0)",
  "SELECT number, arrayJoin([1, 200]) IN M FROM numbers(2) ORDER BY 1, 2",
])("what a join cannot answer stays a set, however large it seems: %s", async (sql) => {
  const withMembers = (members) => engine.text(sql.replace(/\bM\b/g, members), LITTLE);
  expect(await withMembers("(SELECT number % 100 FROM numbers(1000000))")).toBe(
    await withMembers("(SELECT number FROM numbers(100))"),
  );
});

describe("the second run", () => {
  test.each([
    [`INSERT INTO counts SELECT 1 UNION ALL ${COUNT}`, undefined],
    ["INSERT INTO counts VALUES", `(1), ((${COUNT}))`],
    ["INSERT INTO counts VALUES", `(1), (10 * (5 IN ${HIDDEN}))`],
  ])("inserts each row once: %s", async (sql, values) => {
    const db = await connect({ threads: 2 });
    await db.exec("CREATE TABLE counts (n UInt64) ENGINE = Memory");
    await db.query(sql, { ...LITTLE, input: values && { stream: Readable.from([values]) } }).text();
    expect(await db.query("SELECT n FROM counts ORDER BY n").text()).toBe("1\n10\n");
    await db.close();
  });

  test("leaves a table in the order of its key after a DELETE", async () => {
    const db = await connect({ threads: 2 });
    await db.exec(`CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n;
      INSERT INTO t SELECT number FROM numbers(990000, 40000)`);
    await db.exec(`DELETE FROM t WHERE n IN ${HIDDEN}`, { settings: { max_memory_usage: 16 << 20 } });
    const sql = "SELECT count() FROM t WHERE n BETWEEN 1020000 AND 1020099";
    expect(await db.query(sql).text()).toBe("100\n");
    expect(await db.query("SELECT count(), min(n) FROM t").text()).toBe("30000\t1000000\n");
    await db.close();
  });

  test("is not made for a user's table function", async () => {
    const db = await connect({ threads: 2 });
    await db.defineTableFunction("once", {
      args: [],
      header: { n: "UInt32" },
      *fn() {
        yield [{ n: 1 }];
      },
    });
    const result = db.query(`SELECT n FROM once() WHERE n IN ${HIDDEN}`, LITTLE).text();
    await expect(result.finally(() => db.close())).rejects.toMatchObject({ code: "MEMORY_LIMIT_EXCEEDED" });
  });
});
