// Names that mean something to JavaScript's objects mean nothing to a table.
import { expect, it } from "vitest";
import { connect } from "../src/index.js";

it.for(["__proto__", "constructor", "toString", "length"])("a column named %s is just a column", async (name) => {
  await using db = await connect({ threads: 1 });
  const entriesOf = async (query) => (await db.query(query).rows()).map((row) => Object.entries(row).flat());

  const [row] = await db.query(`SELECT CAST(tuple(1), 'Tuple(${name} UInt8)') AS ${name}`).rows();
  expect(JSON.stringify(row)).toBe(`{"${name}":{"${name}":1}}`);
  expect(Object.getPrototypeOf(row)).toBe(Object.prototype);

  const batches = [];
  for await (const batch of db.query(`SELECT 'b' AS ${name}, 2 AS n`)) batches.push(batch);
  expect(Object.entries(batches[0].columns)[0]).toEqual([name, ["b"]]);

  await db.exec(`CREATE TABLE stored (${name} Nullable(String), n UInt8) ENGINE = Memory`);
  // A row that lacks the column must not find it on its prototype.
  const shapes = [
    [
      [{ [name]: "a", n: 1 }, { n: 2 }],
      [
        [name, "a", "n", 1],
        [name, null, "n", 2],
      ],
    ],
    [{ [name]: ["c"], n: [3] }, [[name, "c", "n", 3]]],
    [batches, [[name, "b", "n", 2]]],
  ];
  for (const [data, expected] of shapes) {
    await db.register("inferred", data);
    await db.register("declared", data, { header: { [name]: "Nullable(String)", n: "UInt8" } });
    await db.exec("TRUNCATE TABLE stored");
    await db.insert("stored", data);
    for (const table of ["inferred", "declared", "stored"])
      expect(await entriesOf(`SELECT * FROM ${table}`), table).toEqual(expected);
  }
});
