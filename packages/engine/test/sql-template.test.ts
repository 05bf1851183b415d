import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { connect, sql } from "../src/index.js";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const rowsOf = (query, options?) => engine.use((db) => db.query(query, options).rows());

it.for([
  [-7, "Int64"],
  [1.5, "Float64"],
  [Number.NaN, "Float64"],
  [1e300, "Float64"],
  [-(2n ** 63n), "Int64"],
  [2n ** 64n - 1n, "UInt64"],
  ["'); DROP TABLE t; -- {x:UInt8} é", "String"],
  ["\\N", "String"],
  [true, "Bool"],
  [null, "Nullable(Nothing)"],
  [new Date(-1234567), "DateTime64(3)"],
  [[], "Array(Nothing)"],
  [[1, 2.5, null], "Array(Nullable(Float64))"],
  [[["a'"], []], "Array(Array(String))"],
  [new Map([["k", [1]]]), "Map(String, Array(Int64))"],
])("binds %o as %s", async ([value, type]) => {
  expect(await rowsOf(sql`SELECT ${value} AS value, toTypeName(value) AS type`)).toEqual([{ value, type }]);
});

it("nests fragments, beside names and named parameters", async () => {
  const among = (values) => sql`number IN ${values}`;
  const name = sql.identifier("a` b");
  const query = sql`SELECT ${name} FROM (SELECT number AS "a\` b" FROM numbers(${9})
    WHERE (${among([1, 2, 3, 4])} OR ${among([])}) AND number > {least:UInt8}${sql``})
    LIMIT ${2} SETTINGS max_threads = ${1}`;
  expect(await rowsOf(query, { params: { least: 1 } })).toEqual([{ "a` b": 2 }, { "a` b": 3 }]);
});

it("runs scripts", async () => {
  await using db = await connect({ threads: 1 });
  const table = sql.identifier("t; x");
  await db.exec(sql`CREATE TABLE ${table} (s String, n UInt8, at DateTime) ENGINE = Memory;
    INSERT INTO ${table} VALUES (${"a;'"}, ${1}, ${new Date(1e12)})`);
  const [result] = db.script(sql`SELECT * FROM ${table} WHERE at = ${new Date(1e12)}`);
  expect(await result.rows()).toEqual([{ s: "a;'", n: 1, at: new Date(1e12) }]);
});

it.for([
  [sql`SELECT ${1}, ${undefined}`, /value 2 .*undefined/],
  [sql`SELECT ${[{ "a UInt8)}": 1 }]}`, /an object/],
  [sql`SELECT ${[1, "a"]}`, /both number and string/],
  [sql`SELECT ${() => 1}`, /function/],
  [sql`SELECT ${new Date(Number.NaN)}`, /invalid Date/],
  [sql`SELECT 'a' LIKE '%${"a"}%'`, /within quotes/],
  [sql`SELECT ${1} -- ${2}`, /value 2 .*comment/],
])("refuses a value that cannot be bound (%#)", async ([query, message]) => {
  await expect(rowsOf(query)).rejects.toMatchObject({
    code: "BAD_QUERY_PARAMETER",
    message: expect.stringMatching(message),
  });
});

it("takes only templates, and only fragments of its own", async () => {
  expect(() => sql("SELECT 1")).toThrow(/without parentheses/);
  expect(() => sql`SELECT '\u'`).toThrow(/backslash/);
  await expect(rowsOf({ pieces: ["SELECT 1"] })).rejects.toMatchObject({ code: "BAD_ARGUMENTS" });
  await expect(rowsOf(sql`SELECT ${{ pieces: ["1"] }}`)).rejects.toMatchObject({ code: "BAD_QUERY_PARAMETER" });
});

it("gives a server escaped and typed values", async () => {
  const received: string[] = [];
  await using server = createServer(async (request, response) => {
    received.push(await text(request));
    response.setHeader("connection", "close").end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  await using db = await connect({ threads: 1, url: `http://127.0.0.1:${server.address().port}` });
  await db.exec(
    sql`ALTER TABLE ${sql.identifier("t`")} DELETE WHERE has(${[1, null]}, n) OR s IN (${"it's"}, ${null})`,
  );
  expect(received.at(-1).replace(/ +/g, " ")).toMatchInlineSnapshot(
    `"ALTER TABLE \`t\\\`\` DELETE WHERE has( CAST([1, NULL] AS Array(Nullable(Int64))) , n) OR s IN ( CAST('it\\x27s' AS String) , CAST(NULL AS Nullable(Nothing)) )"`,
  );
});
