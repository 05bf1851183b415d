import { expect, test } from "vitest";
import { eagerQueries } from "./branches.js";
import { list, optional, render, sql } from "./fragment.js";
import { judge } from "./judge.js";
import { statement } from "./queries.js";
import { Random } from "./random.js";
import { shrink } from "./shrink.js";
import { makeTables } from "./tables.js";

function queriesOf(seed) {
  const tables = makeTables(new Random(seed));
  return Array.from({ length: 300 }, (_, number) => render(statement(new Random(`${seed} ${number}`), tables)));
}

test("a seed decides the queries, which use every kind of clause", () => {
  const queries = queriesOf("a");
  expect(queriesOf("a")).toEqual(queries);
  expect(queriesOf("b")).not.toEqual(queries);
  const clauses = ["FULL JOIN", "USING", "ASOF", "ARRAY JOIN", "ROLLUP", "HAVING", "QUALIFY", "EXISTS", "UNION", "->"];
  expect(clauses.filter((clause) => !queries.some((query) => query.includes(clause)))).toEqual([]);
});

test("shrinking keeps only what the failure needs, down to one row", async () => {
  const columns = ["id", "bad", "spare"].map((name) => ({ name, sort: "int", type: "Int8" }));
  const table = { name: "t", columns, rows: [1, 2, 7, 4].map((value, id) => [id, value, 0].map(String)) };
  const int = (part) => ({ parts: [part], role: "int" });
  const items = [optional("spare"), optional(int(sql`abs(${int("bad")})`))];
  const query = sql`SELECT ${list(items)} FROM ${{ parts: ["t"], table }}${optional(" LIMIT 9")}`;
  const small = await shrink(query, async (smaller) => /bad.* FROM (t|.*, 7\))/.test(render(smaller)));
  expect(render(small)).toBe("SELECT bad FROM values('id Int8, bad Int8', (2, 7))");
});

test("only equal types and rows agree, and a crash never does", () => {
  const rows = (...rows) => ({ types: "Int8", rows });
  const failure = (code) => ({ code, message: "" });
  const verdicts = [
    judge(rows("1", "2"), rows("2", "1"), false),
    judge(rows(), rows(), false),
    judge(failure("ILLEGAL_DIVISION"), failure("ILLEGAL_DIVISION"), false),
    judge(failure("NOT_IMPLEMENTED"), rows(), false),
  ];
  expect(verdicts.map(({ kind }) => kind)).toEqual(["same", "empty", "errors", "refused"]);
  const differences = [
    judge(rows("1", "2"), rows("2", "1"), true),
    judge(rows("1"), rows("1", "1"), false),
    judge(rows("1"), { types: "Int16", rows: ["1"] }, false),
    judge(rows("1"), failure("ILLEGAL_DIVISION"), false),
    judge(failure(undefined), failure("ILLEGAL_DIVISION"), false),
  ];
  expect(differences.filter(({ kind }) => kind !== "different")).toEqual([]);
});

test("only the later arguments of ifNull and the branches of CASE x are tried on every row", () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => ({ parts: [name] }));
  const table = { parts: ["t"], table: { name: "t", columns: [], rows: [] } };
  const items = [sql`ifNull(${a}, ${b})`, sql`CASE ${a} WHEN 1 THEN ${c} END`, sql`CASE WHEN ${b} THEN ${a} END`];
  expect(eagerQueries(sql`SELECT ${list(items)} FROM ${table}`)).toEqual(["SELECT b FROM t", "SELECT c FROM t"]);
});
