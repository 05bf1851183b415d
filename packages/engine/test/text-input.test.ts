import { describe, expect, test } from "vitest";
import { CheckedEngine, temporaryFiles } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const write = temporaryFiles();
const sqlOf = (name, content, args = "", select = "*") =>
  `SELECT ${select} FROM file('${write(name, content)}'${args})`;
const read = async (sql, settings = {}) =>
  (await engine.text(sql, { settings })).trimEnd().replaceAll("\t", " ").replaceAll("\n", "|");
const failure = (code, message) => ({ code, message: expect.stringMatching(message) });

describe("bad rows", () => {
  const skipping = (sql, settings = { input_format_allow_errors_num: 1e6 }) =>
    engine.use(async (db) => {
      const result = db.query(sql, { settings });
      return [(await result.text("CSV")).trimEnd().replaceAll("\n", "|"), result.profile.rowsSkipped];
    });
  const TYPED = ", auto, 'a Int32, b String'";

  test.each([
    ["a.csv", 'a,b\n1,"p""q"\nx,y\n2\n3,y,z\n4,"y"z\n5,r\n6,"cut', '1,"p""q"|5,"r"', 5],
    ["a.tsv", "a\tb\r\n1\tp\\\\t\r\n1.5\ty\r\n2\r\n5\tr", '1,"p\\t"|5,"r"', 2],
    ["a.jsonl", 'no\n{"a":1,"b":"p"}\noops\n{"a":"x"}\n{"a":2,"b":\n{"a":5}\n{"a":3} x\n{"a":6', '1,"p"|5,""', 6],
  ])("of %s are skipped and counted, whichever columns are read", async (name, content, rows, skipped) => {
    expect(await skipping(sqlOf(name, content, TYPED))).toEqual([rows, skipped]);
    expect(await skipping(sqlOf(name, content, TYPED, "count()"))).toEqual(["2", skipped]);
  });

  test.each([
    ["big.csv", "a,b\n", (i) => `${i},"some\ntext"\n`, ["7\n", "7,8,9\n"]],
    ["big.jsonl", "", (i) => `{"a":${i},"b":{"c":1}}\n`, ["junk\n", '{"a":7,"b":\n']],
  ])("are found all over %s, whose types are inferred", async (name, header, good, bad) => {
    const lines = Array.from({ length: 100_000 }, (_, i) => (i % 50 === 9 ? bad[i % 100 === 9 ? 0 : 1] : "") + good(i));
    const sql = sqlOf(name, header + lines.join(""), "", "count(), sum(a)");
    expect(await skipping(sql)).toEqual(["100000,4999950000", 2000]);
    expect(await skipping(sql, { input_format_allow_errors_ratio: 0.02 })).toEqual(["100000,4999950000", 2000]);
    await expect(skipping(sql, { input_format_allow_errors_ratio: 0.019 })).rejects.toThrow("2000 of its 102000 rows");
    await expect(skipping(sql, { input_format_allow_errors_num: 1999 })).rejects.toThrow(
      /line (20|10):.*More than 1999/,
    );
  });

  test("do not include a value that only contradicts the samples", async () => {
    const content = `a\n${"1000\n".repeat(40_000)}0.5\n${"1000\n".repeat(200_000)}`;
    expect(await skipping(sqlOf("late.csv", content, "", "min(a)"))).toEqual(["0.5", 0]);
  });
});

describe("nested values", () => {
  const structure = ", 'a Array(Nullable(String)), t Tuple(x Int8, y Date), m Map(UInt8, Array(Float32))'";
  const expected = "['i\\'s',NULL,'\"'] (1,'2024-01-31') {1:[0.5,inf]}|[] (0,'1970-01-01') {}";

  test.each([
    ["CSV", `"['i''s', null, '""']",1,2024-01-31,"{1: [.5, inf]}"\n\\N,,,\n`],
    ["CSVWithNames", `m,t,a\n"{1:[.5,inf]}","(1,'2024-01-31')","[""i's"",NULL,'""']"\n,,\n`],
    ["TSV", `['i\\'s',NULL,'"']\t(1,'2024-01-31')\t{1:[0.5,inf]}\n[]\t\\N\t{}\n`],
    ["Values", `(['i\\'s',NULL,'"'], (1,'2024-01-31'), {1:[0.5,inf]}),\n([],NULL,{});`],
  ])("are read from %s", async (format, content) => {
    expect(await read(sqlOf("nested", content, `, ${format}${structure}`))).toBe(expected);
  });

  test.each(["[1", "[1]]", "[1],[2]", "[1 2]", "[300]", "[[1]]", "1", "['1]", "{1:1}"])(
    "%s is refused",
    async (cell) => {
      const error = await engine.failure(sqlOf("bad", `[]\n${cell}\n[]\n`, ", TSV, 'a Array(UInt8)'"));
      expect(error).toMatchObject(failure("CANNOT_READ_ARRAY_FROM_TEXT", "line 2"));
    },
  );

  test("Values spans ranges, and refuses a cut row", async () => {
    const content = Array.from({ length: 80_000 }, (_, i) => `(${i},'),(')`).join();
    const args = ", Values, 'a UInt32, b String'";
    expect(await read(sqlOf("values", content, args, "sum(a), max(b)"))).toBe("3199960000 ),(");
    expect(await engine.failure(sqlOf("values", "(1,'a'),\n(2,", args))).toMatchObject(
      failure("INCORRECT_DATA", "line 2"),
    );
  });
});

describe("files that declare their types", () => {
  const META = '"meta":[{"name":"a","type":"UInt8"},{"name":"b","type":"Array(String)"}]';
  const compact = `{${META},"data":[[1,["],\\"rows\\":1}"]],[2,[]]],"totals":[3,[]],"rows":2,"statistics":{"elapsed":1}}`;

  test.each([
    ["a.json", compact, ""],
    ["a.json", `{${META},"data":[{"a":1},{"a":2,"b":[]}]}`, ""],
    ["a.csv", "a,b\nUInt8,Array(String)\n1,[]\n2,[]\n", ""],
    ["a", '["a","b"]\n["UInt8","Array(String)"]\n[1,[]]\n[2,[]]\n', ", JSONCompactEachRowWithNamesAndTypes"],
  ])("%s gives them (%#)", async (name, content, args) => {
    expect(await read(sqlOf(name, content, args, "a, toTypeName(a), toTypeName(b)"))).toBe(
      "1 UInt8 Array(String)|2 UInt8 Array(String)",
    );
  });

  test("a document that is cut short, or records an error, is refused", async () => {
    await expect(read(sqlOf("a.json", compact.slice(0, -9)))).rejects.toThrow("ends before");
    await expect(read(sqlOf("a.json", `{${META},"data":[],"exception":"full"}`))).rejects.toThrow("failed with 'full'");
  });

  test("rows of arrays are inferred by position, and must be of one length", async () => {
    expect(await read(sqlOf("a", '[1,"x"]\n[2.5,null]', ", JSONCompactEachRow", "c2, c1"))).toBe("x 1|\\N 2.5");
    await expect(read(sqlOf("a", "[1,2]\n[3]", ", JSONCompactEachRow", "count()"))).rejects.toThrow("line 2");
  });

  test.each(["Arrow", "Native", "JSONCompact"])("a structure picks and casts the columns of %s", async (format) => {
    const path = write(format, "");
    await engine.text(`SELECT 7 AS a, NULL AS b, 1 AS c INTO OUTFILE '${path}' TRUNCATE FORMAT ${format}`);
    const rows = await engine.rows(`SELECT * FROM file('${path}', ${format}, 'z UInt8, b Int8, a String')`);
    expect(rows).toEqual([{ z: 0, b: 0, a: "7" }]);
  });
});

describe("rows that are not data", () => {
  test.each([
    ["item,kg\na,1\nb,2\nTotal,3\n", "last_lines", "3"],
    ["item;kg\r\na;1\r\nb;2\r\n;\r\nSumme:;3\r\n;\r\n", "last_lines", "3"],
    ["item,kg\na,1\nb,2\nc,4\n,7", "last_lines", "7"],
    [`item,kg\n${"a,1\n".repeat(50_000)}Grand Total,50000\n`, "last_lines", "50000"],
    ["item,kg\n,(kg)\na,1\nb,2\n", "lines_after_header", "3"],
    ["item,kg,v\n-,stone,knots\na,1,5\nb,2,6\n", "lines_after_header", "3"],
  ])("are refused until the user decides (%#)", async (content, name, sum) => {
    const sql = sqlOf("odd.csv", content, "", "sum(kg)");
    const setting = `input_format_csv_skip_${name}`;
    expect(await engine.failure(sql)).toMatchObject(failure("INCORRECT_DATA", setting));
    expect(await read(sql, { [setting]: 1 })).toBe(sum);
    expect(await read(sqlOf("odd.csv", content, "", "count() > 2"), { [setting]: 0 })).toBe("1");
  });

  test.each([
    "k,n\ntotal,1\nb,2\ntotal,3\n",
    "k,n\na,1\nb,2\nTotal SA,3\n",
    "k,n\na,n/a\nb,2\nc,3\n",
    "k,n\na,A7\nb,2\nc,3\n",
  ])("%j is all data", async (content) => expect(await read(sqlOf("plain.csv", content, "", "count()"))).toBe("3"));
});

test("amounts may be negative as accountants write them, and labels stay text", async () => {
  const content = "a;b;c\n(1.234,50);7,75-;(1)\n2,25;1;(2)\n";
  expect(await read(sqlOf("ledger.csv", content))).toBe("-1234.5 -7.75 (1)|2.25 1 (2)");
});

test("a condition on a file's name keeps the others from being read", async () => {
  write("part-1.csv", "n\n1\n");
  const glob = write("part-2.csv", "n\n2\n3,3\n").replace("part-2", "part-*");
  expect(await read(`SELECT n FROM file('${glob}') WHERE _file LIKE '%1.csv' AND n > 0`)).toBe("1");
  expect(await read(`SELECT n FROM file('${glob}') WHERE _file IN ('a', 'b')`)).toBe("");
  expect(await read(`SELECT count() FROM file('${glob}') WHERE _path = ''`)).toBe("0");
  await expect(read(`SELECT n FROM file('${glob}') WHERE _file = 'a' OR n > 0`)).rejects.toThrow("line 3");
});
