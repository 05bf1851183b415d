import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { connect } from "../src/index.js";

const db = await connect({ threads: 1 });
const folder = mkdtempSync(join(tmpdir(), "millrace-zones-"));
afterAll(async () => {
  await db.close();
  rmSync(folder, { recursive: true });
});

const textOf = (sql: string) => db.query(sql).text("TabSeparatedRaw");
const TOKYO = "DateTime(\\'Asia/Tokyo\\')";

test("system.functions has every required function, and no name twice", async () => {
  const listed = (await textOf("SELECT name FROM system.functions")).trim().split("\n");
  const required = readFileSync(new URL("fixtures/required-functions.txt", import.meta.url), "utf8")
    .replace(/^#.*/gm, "")
    .match(/\w+/g);
  expect(required.length).toBeGreaterThan(400);
  expect(required.filter((name) => !listed.includes(name))).toEqual([]);
  expect(listed.filter((name, at) => listed.indexOf(name) !== at)).toEqual([]);
});

test.each([
  ["CSV", "2024-01-01 09:00:00\n2024-01-01T00:00:00Z\n1704067200\n"],
  ["JSONEachRow", '{"t":"2024-01-01 09:00:00"}\n{"t":"2024-01-01 01:00:00+01:00"}\n{"t":1704067200}\n'],
])("a time in %s is in its column's zone, unless it says otherwise", async (format, text) => {
  const path = join(folder, format);
  writeFileSync(path, text);
  expect(await textOf(`SELECT toUInt32(t) FROM file('${path}', ${format}, 't ${TOKYO}')`)).toBe(
    "1704067200\n".repeat(3),
  );
});

test.each(["Parquet", "Arrow", "Native"])("%s keeps a time's zone", async (format) => {
  const file = `file('${join(folder, format)}', ${format})`;
  await db.exec(`INSERT INTO FUNCTION ${file} SELECT toDateTime64(0, 3, 'Asia/Tokyo') AS t`);
  expect(await textOf(`SELECT t, timezoneOf(t) FROM ${file}`)).toBe("1970-01-01 09:00:00.000\tAsia/Tokyo\n");
});

test("Parquet keeps an interval's unit", async () => {
  const file = `file('${join(folder, "intervals")}', Parquet)`;
  await db.exec(`INSERT INTO FUNCTION ${file} SELECT INTERVAL 2 MONTH AS i`);
  expect(await textOf(`SELECT toDate(0) + i FROM ${file}`)).toBe("1970-03-01\n");
});

test("a time reaches JavaScript as its instant, or as text in its zone", async () => {
  const sql = "SELECT toDateTime(0, 'Asia/Tokyo') AS t";
  expect(await db.query(sql).rows()).toEqual([{ t: new Date(0) }]);
  expect(await db.query(sql).rows({ dates: "string" })).toEqual([{ t: "1970-01-01 09:00:00" }]);
});
