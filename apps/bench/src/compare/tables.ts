import type { Random } from "./random.js";
import { DOMAINS, isNested, type PlainSort, valueIn } from "./sorts.js";

export interface Table {
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly sort: PlainSort; readonly type: string }[];
  /** Literals. */
  readonly rows: readonly (readonly string[])[];
}

/** Every table has these columns, in types of its own, after an `id` that no two rows share. */
const COLUMNS: Readonly<Record<string, PlainSort>> = {
  ...{ k: "small", n: "small", i: "int", j: "int", u: "uint", f: "float", g: "finite", m: "decimal", p: "decimal" },
  ...{ b: "bool", s: "string", w: "string", raw: "bytes", doc: "json", link: "url", num: "numeral", fs: "fixed" },
  ...{ d: "date", dx: "day", ts: "time", tx: "moment", en: "enum", uid: "uuid", ip: "ip", kv: "map", pr: "pair" },
  ...{ ai: "[int]", aj: "[int]", af: "[float]", aw: "[string]", am: "[decimal]", ad: "[day]" },
};

/** The most rows of each table. The last is often empty. */
const SIZES = [40, 25, 12, 2];

export function makeTables(random: Random): Table[] {
  return SIZES.map((size, position) => {
    const columns = Object.entries(COLUMNS).map(([name, sort]) => ({ name, sort, type: typeOf(random, sort) }));
    const rows = random.several(Math.floor(size / 3), size, () =>
      columns.map(({ sort, type }) => valueIn(random, DOMAINS[sort], type)),
    );
    return {
      name: `t${position}`,
      columns: [{ name: "id", sort: "int", type: "Int32" }, ...columns],
      rows: random.shuffled(rows.map((row, id) => [String(id), ...row])),
    };
  });
}

function typeOf(random: Random, sort: PlainSort): string {
  const plain = random.pick(DOMAINS[sort].types);
  const type = !isNested(sort) && random.chance(35) ? `Nullable(${plain})` : plain;
  // ClickHouse's JSON functions fail on a LowCardinality(Nullable(String)).
  return plain === "String" && sort !== "json" && random.chance(20) ? `LowCardinality(${type})` : type;
}

export function structureOf(columns: Table["columns"]): string {
  return columns.map(({ name, type }) => `${name} ${type}`).join(", ");
}

/** Two inserts, so that there are two blocks or parts. */
export function statementsFor({ name, columns, rows }: Table, engine: string): string[] {
  const halves = [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)].filter((half) => half.length > 0);
  return [
    `DROP TABLE IF EXISTS ${name}`,
    `CREATE TABLE ${name} (${structureOf(columns)}) ENGINE = ${engine}`,
    ...halves.map((half) => `INSERT INTO ${name} VALUES ${half.map((row) => `(${row.join(", ")})`).join(", ")}`),
  ];
}
