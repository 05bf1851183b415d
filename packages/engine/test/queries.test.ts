import { describe, expect, test } from "vitest";
import { connect } from "../src/index.js";
import { CheckedEngine } from "./checked-engine.js";

const engine = await CheckedEngine.open({ threads: 2 });
const other = await CheckedEngine.open({ threads: 1 });

const ENDLESS = "SELECT sum(number) FROM system.numbers_mt";
const CANCELLED = { code: "QUERY_WAS_CANCELLED" };

describe("results", () => {
  test("rows are JavaScript values", async () => {
    const sql = "SELECT 1 AS n, 18446744073709551615 AS big, 'é' AS s, true AS b, NULL AS z, toDate('2024-02-29') AS d";
    expect(await engine.rows(sql)).toEqual([
      { n: 1, big: 2n ** 64n - 1n, s: "é", b: true, z: null, d: new Date("2024-02-29") },
    ]);
    expect(await engine.use((db) => db.query(sql).rows({ int64: "string", dates: "string" }))).toMatchObject([
      { big: "18446744073709551615", d: "2024-02-29" },
    ]);
  });

  test("text is in the format asked for, or else in the statement's", async () => {
    const sql = "SELECT 'a' AS s FORMAT CSV";
    expect(await engine.text(sql)).toBe('"a"\n');
    expect(await engine.use((db) => db.query(sql).text("JSONEachRow"))).toBe('{"s":"a"}\n');
  });

  test("iteration gives batches in order", async () => {
    const batches = [];
    await engine.use(async (db) => {
      for await (const { columns } of db.query(
        "SELECT toUInt8(number) AS n FROM numbers(5) SETTINGS max_block_size = 2",
      ))
        batches.push([...columns.n]);
    });
    expect(batches).toEqual([[0, 1], [2, 3], [4]]);
  });

  test("progress and the profile count what was read", async () => {
    const reports = [];
    const profile = await engine.use(async (db) => {
      const onProgress = ({ rowsRead }) => reports.push(rowsRead);
      const result = db.query("SELECT sum(number) FROM numbers_mt(3000000)", { onProgress, timing: true });
      await result.text();
      return result.profile;
    });
    expect(reports.at(-1)).toBe(3_000_000);
    expect(profile).toMatchObject({ rowsRead: 3_000_000, bytesRead: 24_000_000 });
    expect(profile.threads.some(({ workMs }) => workMs > 0)).toBe(true);
  });
});

describe("options", () => {
  test("parameters are values, never SQL", async () => {
    const params = { s: "'; SELECT 2 --", n: 21 };
    expect(await engine.rows("SELECT {s:String} AS s, {n:UInt8} * 2 AS n", { params })).toEqual([{ ...params, n: 42 }]);
    expect((await engine.failure("SELECT {n:UInt8}")).code).toBe("UNKNOWN_QUERY_PARAMETER");
  });

  test("a clause holds over the options, and they hold over SET", async () => {
    const sql = "SELECT 1, 2 FORMAT CSV";
    const settings = { format_csv_delimiter: "|" };
    await engine.use((db) => db.exec("SELECT 1; SET format_csv_delimiter = ';'"));
    expect(await engine.text(sql)).toBe("1;2\n");
    expect(await other.text(sql)).toBe("1,2\n");
    expect(await engine.text(sql, { settings })).toBe("1|2\n");
    expect(await engine.text(`${sql} SETTINGS format_csv_delimiter = ':'`, { settings })).toBe("1:2\n");
    await engine.text("SET format_csv_delimiter = DEFAULT");
    await engine.failure("SET format_csv_delimiter = ';', max_threads = 'many'");
    expect(await engine.text(sql)).toBe("1,2\n");
  });

  test.each([
    [{ max_rows_to_read: 1000 }, "read_overflow_mode", "TOO_MANY_ROWS"],
    [{ max_bytes_to_read: 1000 }, "read_overflow_mode", "TOO_MANY_BYTES"],
    [{ max_result_rows: 1 }, "result_overflow_mode", "TOO_MANY_ROWS_OR_BYTES"],
    [{ max_execution_time: 0.05 }, "timeout_overflow_mode", "TIMEOUT_EXCEEDED"],
  ])("%o ends an endless query", async (settings, mode, code) => {
    const sql = "SELECT number FROM system.numbers WHERE number % 100000 = 0";
    expect((await engine.failure(sql, { settings })).code).toBe(code);
    expect(await engine.text(sql, { settings: { ...settings, [mode]: "break" } })).toMatch(/^(0\n(\d+00000\n)*)?$/);
  });
});

describe("errors", () => {
  test("a syntax error points at its place", async () => {
    const { code, message } = await engine.failure("SELECT 1,\n  2 + )");
    expect(code).toBe("SYNTAX_ERROR");
    expect(message).toContain("line 2, column 7");
    const [line, caret] = message.split("\n").slice(-2);
    expect(line[caret.indexOf("^")]).toBe(")");
  });

  test.each([
    ["SELECT numbr FROM numbers(1)", "UNKNOWN_IDENTIFIER", "number"],
    ["SELECT lenght('a')", "UNKNOWN_FUNCTION", "length"],
    ["SET max_thread = 1", "UNKNOWN_SETTING", "max_threads"],
  ])("%s suggests the nearest name", async (sql, code, name) => {
    expect(await engine.failure(sql)).toMatchObject({
      code,
      message: expect.stringContaining(`Did you mean ${name}?`),
    });
  });

  test("work that a failure cuts short does not hide it", async () => {
    const sql = `SELECT sum(throwIf(n > 0)) FROM (SELECT uniqExact(number)
      OVER (PARTITION BY number % 1000 ORDER BY number ROWS 9 PRECEDING) AS n FROM numbers_mt(500000))`;
    for (let run = 0; run < 8; run++)
      expect((await engine.failure(sql)).code).toBe("FUNCTION_THROW_IF_VALUE_IS_NON_ZERO");
  });

  test("exec stops at the first failure", async () => {
    const script = "SELECT throwIf(number = 900000) FROM numbers_mt(1000000); SET max_result_rows = 1";
    await expect(engine.use((db) => db.exec(script))).rejects.toMatchObject({
      code: "FUNCTION_THROW_IF_VALUE_IS_NON_ZERO",
    });
    expect(await engine.text("SELECT * FROM numbers(2)")).toBe("0\n1\n");
  });
});

describe("ending", () => {
  test("LIMIT stops an endless source", async () => {
    expect(await engine.text("SELECT number FROM system.numbers_mt WHERE number = 1000000 LIMIT 1")).toBe("1000000\n");
  });

  test("a signal cancels, before the start or after it", async () => {
    expect(await engine.failure(ENDLESS, { signal: AbortSignal.abort() })).toMatchObject(CANCELLED);
    expect(await engine.failure(ENDLESS, { signal: AbortSignal.timeout(50) })).toMatchObject(CANCELLED);
  });

  test("leaving a loop cancels", async () => {
    const first = await engine.use(async (db) => {
      for await (const batch of db.query("SELECT toString(number) AS s FROM system.numbers")) return batch.columns.s[0];
    });
    expect(first).toBe("0");
  });

  test("short queries finish beside an endless one, on its engine and on another", async () => {
    const sql = "SELECT count() FROM numbers_mt(5000000) WHERE number % 2";
    await engine.use(async (db) => {
      const stop = new AbortController();
      const endless = expect(db.query(ENDLESS, { signal: stop.signal }).text()).rejects.toMatchObject(CANCELLED);
      expect(await Promise.all([db.query(sql).text(), other.text(sql)])).toEqual(["2500000\n", "2500000\n"]);
      stop.abort();
      await endless;
    });
  });

  test("close cancels what is running, and refuses what comes later", async () => {
    const db = await connect({ threads: 2, memoryLimit: 2 ** 26 });
    let closing: Promise<void> | undefined;
    const onProgress = () => {
      closing ??= db.close();
    };
    await expect(db.query(ENDLESS, { onProgress }).text()).rejects.toMatchObject(CANCELLED);
    await closing;
    await expect(db.query("SELECT 1").text()).rejects.toThrow(/closed/);
  });
});
