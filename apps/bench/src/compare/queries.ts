// Random queries whose answers do not depend on the plan, on threads or on the order of the tables' rows.
import { body } from "./bodies.js";
import { type Column, expression, scopeOf } from "./expressions.js";
import { type Fragment, list, maybe, optional, sql } from "./fragment.js";
import type { Random } from "./random.js";
import { choosePlain, isAmong, type Sort, withDefaults } from "./sorts.js";
import { type Relation, storedTable } from "./sources.js";
import type { Table } from "./tables.js";
import { direction } from "./windows.js";

export interface Context {
  readonly random: Random;
  readonly tables: readonly Table[];
  readonly commonTables: readonly Relation[];
  /** How many more levels of subqueries there may be. */
  readonly depth: number;
  /** Whether outer joins and subtotals give NULL in place of defaults. */
  readonly usesNulls: boolean;
}

const SET_OPERATORS = "UNION ALL,UNION ALL,UNION DISTINCT,INTERSECT,EXCEPT,INTERSECT DISTINCT,EXCEPT DISTINCT".split(
  ",",
);

export function statement(random: Random, tables: readonly Table[]): Fragment {
  const [depth, usesNulls] = [random.pick([0, 0, 1, 1, 2]), random.chance(35)];
  const context: Context = { random, tables, commonTables: [], depth, usesNulls };
  if (random.chance(35)) return calculation(context);
  const sorts = random.several(1, 3, () => random.pick<Sort>(["any", "nestedKey", "number"]));
  const settings = usesNulls
    ? sql` SETTINGS ${list(["join", "group_by"].map((kind) => optional(`${kind}_use_nulls = 1`)))}`
    : "";
  if (depth === 0 || random.chance(75)) return sql`${select(context, sorts, true).text}${optional(settings)}`;
  const { text, columns } = query({ ...context, depth: 0 }, ["small", "key", "key"]);
  const main = select({ ...context, commonTables: [{ text: sql`common`, columns }] }, sorts, true);
  return sql`${optional(sql`WITH common AS (${text}) `)}${main.text}${optional(settings)}`;
}

/** Deep expressions over every row of a table. */
function calculation(context: Context): Fragment {
  const { random } = context;
  const { text, columns } = storedTable(context);
  const scope = { ...scopeOf(random, random.chance(10) ? [] : columns), mayFail: random.chance(50) };
  const items = random.several(1, 3, (i) =>
    optional(sql`${{ parts: [expression(scope, "any", random.between(1, 3))], role: "any" }} AS c${i}`),
  );
  return sql`SELECT ${list(["id", ...items])} FROM ${text}`;
}

export function query(context: Context, wanted: readonly Sort[]): Relation {
  const { random } = context;
  if (random.chance(80)) return select(context, wanted);
  const sorts = wanted.map((sort) => choosePlain(random, sort));
  const [left, right] = [select(context, sorts), select({ ...context, depth: 0 }, sorts)];
  const operator = random.pick(SET_OPERATORS);
  return { text: { ...sql`(${left.text}) ${operator} (${right.text})`, role: "query" }, columns: left.columns };
}

function select(context: Context, wanted: readonly Sort[], isOutermost = false): Relation {
  const { random } = context;
  const columns = wanted.map((sort) => ({ name: random.name("c"), sort: withDefaults(choosePlain(random, sort)) }));
  const sorts = columns.map(({ sort }) => sort);
  const { items, clauses } = body(context, sorts);
  const named = columns.map(({ name }, i) =>
    optional(sql`${isOutermost ? { parts: [items[i]!], role: "any" } : items[i]!} AS ${name}`, name),
  );
  const areKeys = columns.every(({ sort }) => isAmong(sort, "nestedKey"));
  const distinct = areKeys && random.chance(15) ? optional("DISTINCT ") : "";
  const order =
    areKeys && random.chance(isOutermost ? 70 : 25) ? { ...ordering(random, columns), ordersResult: isOutermost } : "";
  return { text: { ...sql`SELECT ${distinct}${list(named)}${clauses}${order}`, role: "query" }, columns };
}

/** By all the columns, so that rows which tie are alike. */
function ordering(random: Random, columns: readonly Column[]): Fragment {
  const keys = random.shuffled(columns).map(({ name }) => optional(name + direction(random), name));
  const count = (): string =>
    `${random.pick([0, 1, 1, 2, 2, 3, 3, 10, 10])}${random.pick(["", "", "", "", " OFFSET 1", " OFFSET 4"])}`;
  const limitBy = maybe(random, 20, () => sql` LIMIT ${count()} BY ${random.pick(columns).name}`);
  return optional(
    sql` ORDER BY ${list(keys)}${limitBy}${maybe(random, 50, () => ` LIMIT ${count()}${random.chance(15) ? " WITH TIES" : ""}`)}`,
  );
}
