import { afterAll, expect, test } from "vitest";
import { connect, typeName } from "./index.js";

const db = await connect({ threads: 2, memoryLimit: 2 ** 28 });
afterAll(() => db.close());
const all = () => db.query("SELECT * FROM t");
const types = async () => (await all().header()).map(({ type }) => typeName(type));

test("infers types from all of the rows, and gives the values back", async () => {
  const rows = [
    { n: 1, f: 1, big: -(2n ** 62n), s: "plain", at: new Date(-1), list: [1], pair: { a: "x" }, late: null },
    { n: -2, f: 0.5, big: 2 ** 53 - 1, s: "天气".repeat(99), at: new Date(5), list: [], pair: { a: "" }, late: true },
  ];
  await db.register("t", rows);
  expect((await types()).join(" ")).toBe(
    "Int64 Float64 Int64 String DateTime64(3) Array(Int64) Tuple(a String) Nullable(Bool)",
  );
  expect(await all().rows()).toEqual(rows);
});

test("keeps typed arrays' types, and the order of the rows", async () => {
  const x = Uint32Array.from({ length: 50_000 }, (_, i) => i);
  await db.register("t", { x, s: Array.from(x, (i) => `text number ${i}`) });
  expect(await types()).toEqual(["UInt32", "String"]);
  const rows = await db.query("SELECT * FROM t SETTINGS max_block_size = 3000").rows();
  expect(rows.filter((row, i) => row.x === i && row.s === `text number ${i}`).length).toBe(x.length);
});

test("takes rows and batches from an iterable that reuses its buffers", async () => {
  await db.register(
    "t",
    (async function* () {
      const x = Int8Array.of(1);
      yield { x };
      x[0] = 2;
      yield { x };
      yield { x: 3 };
      yield [{ x: 4.5 }];
    })(),
  );
  expect(await all().text()).toBe("1\n2\n3\n4.5\n");
});

test("names are only data", async () => {
  const rows = [JSON.parse('{"__proto__": 1, "\\"}; throw 1; //": 2}')];
  await db.register("t", rows);
  expect(JSON.stringify(await all().rows())).toBe(JSON.stringify(rows));
});

test("a failure names the column and row, and changes nothing", async () => {
  await db.register("t", [{ a: 1 }]);
  const before = db.memoryUsage;
  const loop = [];
  loop.push(loop);
  await expect(db.register("t", [{ a: 1 }, { a: "x" }])).rejects.toThrow(/column a at row 2/);
  await expect(db.register("t", [{ a: 0.5 }, { a: 2n ** 60n + 1n }])).rejects.toThrow(/would round/);
  await expect(db.register("t", [{ a: loop }])).rejects.toThrow(/nests/);
  await expect(db.register("t", { a: [1, 300] }, { header: { a: "UInt8" } })).rejects.toThrow(/300 at row 2/);
  expect(db.memoryUsage).toBe(before);
  expect(await all().rows()).toEqual([{ a: 1 }]);
});

test("a table lasts until its last reader ends", async () => {
  await db.unregister("t");
  const before = db.memoryUsage;
  await db.register("t", { x: new Float64Array(500_000).fill(1) });
  let sum = 0;
  for await (const batch of all()) {
    if (sum === 0) await db.register("t", { x: new Float64Array(500_000).fill(2) });
    for (const x of batch.columns.x) sum += x;
  }
  expect(sum).toBe(500_000);
  await db.unregister("t");
  expect(db.memoryUsage).toBe(before);
  await expect(all().rows()).rejects.toMatchObject({ code: "UNKNOWN_TABLE" });
});

test("takes the Arrow bytes of a result", async () => {
  const result = db.query("SELECT number, toString(number) AS s, toDate(number) AS d FROM numbers(1000)");
  await db.register("t", await result.arrow());
  expect(await types()).toEqual(["UInt64", "String", "Date"]);
  expect(await all().text()).toBe(await result.text());
});

test("gives a wide result in small batches, and fine times exactly", async () => {
  const at = ["2026-01-01 00:00:04.001000000", "2026-01-01 00:00:04.001000001", "1901-01-01 00:00:00.999000000"];
  await db.register("t", { at }, { header: { at: "DateTime64(9)" } });
  expect((await all().rows()).map((row) => row.at)).toEqual([new Date(`${at[0]}Z`), at[1], new Date(`${at[2]}Z`)]);

  const columns = Array.from({ length: 16 }, (_, i) => `number + ${i} AS c${i}`);
  const batches = [];
  for await (const batch of db.query(`SELECT ${columns} FROM numbers(10000)`)) batches.push(batch);
  expect(Math.max(...batches.map(({ rowCount }) => rowCount))).toBeLessThanOrEqual(4096);
  expect(batches.flatMap((batch) => batch.rows().map(({ c0 }) => c0))).toEqual([...Array(10_000).keys()]);
});
