import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { connect } from "../../src/index.js";

async function open(options) {
  const db = await connect({ threads: 1, memoryLimit: 2 ** 26, ...options });
  afterAll(() => db.close());
  return db;
}
const outcome = (db, sql, options) =>
  db
    .query(sql, options)
    .text()
    .catch(({ code }) => code);

const root = mkdtempSync(join(tmpdir(), "millrace-"));
afterAll(() => rmSync(root, { recursive: true }));
const [inside, outside] = [join(root, "data"), join(root, "data-private")];
for (const folder of [inside, outside, join(inside, "plain")]) {
  mkdirSync(folder);
  writeFileSync(join(folder, "a.csv"), "x\n1\n");
}
symlinkSync(outside, join(inside, "way-out"));
symlinkSync(join(outside, "a.csv"), join(inside, "link.csv"));
symlinkSync(join(outside, "new.csv"), join(inside, "dangling.csv"));
symlinkSync(inside, join(root, "way-in"));

describe("allowedFolders", async () => {
  const db = await open({ allowedFolders: [join(root, "way-in")] });
  await db.exec("CREATE TABLE t (x Int64) ENGINE = Memory");

  test.each(["data/a.csv", "way-in/a.csv", "data/plain/../a.csv", "data/plain/*.csv", "{data,way-in}/plain/**"])(
    "lets %s be read",
    async (path) => expect(await outcome(db, `SELECT max(x) FROM file('${root}/${path}')`)).toBe("1\n"),
  );

  const ESCAPES = [
    "data-private/a.csv",
    "data-private/no.csv",
    "data/../data-private/a.csv",
    "data/link.csv",
    "data/dangling.csv",
    "data/way-out/a.csv",
    "data/way-out/no.csv",
  ];
  const PATTERNS = [
    "*/a.csv",
    "data/*/a.csv",
    "data/l*.csv",
    "data/../*/no*",
    "data/way-out/**",
    "data{,-private}/a.csv",
  ];
  test.each([...ESCAPES, ...PATTERNS])("keeps %s from being read", async (path) => {
    for (const sql of [
      "SELECT * FROM file(?)",
      "SELECT 1 IN (SELECT x FROM ?)",
      "DESCRIBE file(?)",
      "INSERT INTO t FROM INFILE ? FORMAT CSV",
    ])
      expect(await outcome(db, sql.replace("?", `'${root}/${path}'`)), sql).toBe("DATABASE_ACCESS_DENIED");
  });

  test.each(ESCAPES)("keeps %s from being written", async (path) => {
    for (const sql of ["SELECT 2 INTO OUTFILE ? TRUNCATE", "INSERT INTO FUNCTION file(?) SELECT 2"])
      expect(await outcome(db, sql.replace("?", `'${root}/${path}'`)), sql).toBe("DATABASE_ACCESS_DENIED");
    expect(readdirSync(outside)).toEqual(["a.csv"]);
    expect(readFileSync(join(outside, "a.csv"), "utf8")).toBe("x\n1\n");
  });

  test("leaves what is inside as it was", async () => {
    expect(await outcome(db, `SELECT 2 INTO OUTFILE '${inside}/b.tsv'`)).toBe("");
    expect(await outcome(db, `SELECT * FROM '${inside}/no/no.csv'`)).toBe("FILE_DOESNT_EXIST");
  });
});

describe("allowedHosts", async () => {
  /** It redirects to whatever follows `?`. */
  async function serve() {
    const requests = [];
    const server = createServer(({ url }, response) => {
      requests.push(url);
      const [, location] = url.split("?");
      response.writeHead(location ? 302 : 200, location ? { location } : {}).end("x\n1\n");
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    afterAll(() => void server.close());
    return { host: `127.0.0.1:${server.address().port}`, requests };
  }
  const [listed, other] = [await serve(), await serve()];
  const db = await open({ allowedHosts: [listed.host] });
  const read = (url) => outcome(db, `SELECT * FROM url('http://${url}')`);

  test("lets a listed host be read, also after a redirect", async () => {
    expect([await read(`${listed.host}/a.csv`), await read(`${listed.host}/a.csv?/b.csv`)]).toEqual(["1\n", "1\n"]);
  });

  test("sends nothing to another", async () => {
    for (const url of [
      `${other.host}/a.csv`,
      `${listed.host}@${other.host}/a.csv`,
      `${listed.host}/a.parquet?http://${other.host}/a.csv`,
    ])
      expect(await read(url)).toBe("UNACCEPTABLE_URL");
    expect(other.requests).toEqual([]);
  });
});

describe("limits", async () => {
  const db = await open({ limits: { max_rows_to_read: 100 } });
  const COUNT = "SELECT sum(number) FROM numbers(200)";

  test.each([
    [COUNT, "TOO_MANY_ROWS"],
    [`${COUNT} SETTINGS max_rows_to_read = DEFAULT`, "TOO_MANY_ROWS"],
    [`SELECT (${COUNT})`, "TOO_MANY_ROWS"],
    [`${COUNT} SETTINGS max_rows_to_read = 0`, "SETTING_CONSTRAINT_VIOLATION"],
    ["SET max_rows_to_read = 101", "SETTING_CONSTRAINT_VIOLATION"],
    ["SELECT sum(number) FROM numbers(50) SETTINGS max_rows_to_read = 10", "TOO_MANY_ROWS"],
    ["SELECT sum(number) FROM numbers(50)", "1225\n"],
  ])("%s gives %s", async (sql, expected) => expect(await outcome(db, sql)).toBe(expected));

  test("of one query add to the engine's", async () => {
    expect(await outcome(db, COUNT, { limits: { max_rows_to_read: 1000 } })).toBe("TOO_MANY_ROWS");
    expect(await outcome(db, "SELECT 1 SETTINGS max_result_rows = 6", { limits: { max_result_rows: 5 } })).toBe(
      "SETTING_CONSTRAINT_VIOLATION",
    );
  });
});

describe("readOnly", async () => {
  const [reader, writer] = [await open({ readOnly: true }), await open({})];
  const WRITES = [
    "CREATE TABLE t (x Int8) ENGINE = Memory",
    "CREATE VIEW v AS SELECT 1",
    "CREATE DATABASE d",

    `SELECT 1 INTO OUTFILE '${root}/c.csv'`,
    `INSERT INTO FUNCTION file('${root}/c.csv') SELECT 1`,
  ];

  test.each(WRITES)("of an engine refuses %s", async (sql) => expect(await outcome(reader, sql)).toBe("READONLY"));

  test.each([...WRITES, "SET max_threads = 1", "USE system", "CREATE TEMPORARY TABLE t (x Int8)"])(
    "of a query refuses %s",
    async (sql) => expect(await outcome(writer, sql, { readOnly: true })).toBe("READONLY"),
  );

  test("allows what only reads", async () => {
    expect(await outcome(reader, "SELECT 1 SETTINGS max_threads = 1", { readOnly: true })).toBe("1\n");
    expect(await outcome(reader, "SHOW TABLES", { readOnly: true })).toBe("");
  });
});

test.each([
  { allowedFolders: root },
  { allowedFolders: [join(root, "absent")] },
  { allowedHosts: ["http://localhost"] },
  { allowedHosts: ["*"] },
  { limits: { max_block_size: 1 } },
  { limits: { max_threads: -1 } },
])("connect refuses %j", (options) => expect(connect(options)).rejects.toMatchObject({ code: "BAD_ARGUMENTS" }));
