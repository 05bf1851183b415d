// Random queries whose answers do not depend on the plan, on threads or on the order of the tables' rows.
import { AGGREGATE_RECIPES, CHOOSING_RECIPES } from "./aggregate-recipes.js";
import { type Column, expression, extended, fromRecipes, type Scope, scopeOf } from "./expressions.js";
import { type Fragment, list, optional, type Part, sql } from "./fragment.js";
import type { Random } from "./random.js";
import { choosePlain, isAmong, type PlainSort, type Sort, withDefaults } from "./sorts.js";
import { aliased, type Relation, source, storedTable } from "./sources.js";
import { correlatedExists, correlatedExtreme, membership, withSubqueries } from "./subqueries.js";
import type { Table } from "./tables.js";
import { direction, windowCall } from "./windows.js";

export interface Context {
  readonly random: Random;
  readonly tables: readonly Table[];
  readonly commonTables: readonly Relation[];
  /** How many more levels of subqueries there may be. */
  readonly depth: number;
  readonly joinsUseNulls: boolean;
}

/** A SELECT's list, and its clauses from FROM to QUALIFY. */
interface Body {
  readonly items: readonly Part[];
  readonly clauses: Fragment;
}

export function statement(random: Random, tables: readonly Table[]): Fragment {
  const context: Context = {
    random,
    tables,
    commonTables: [],
    depth: random.pick([0, 0, 1, 1, 2]),
    joinsUseNulls: random.chance(35),
  };
  if (random.chance(35)) return calculation(context);
  const sorts = random.several(1, 3, () => random.pick<Sort>(["any", "nestedKey", "number"]));
  const settings = context.joinsUseNulls ? optional(" SETTINGS join_use_nulls = 1") : "";
  if (context.depth === 0 || random.chance(75)) return sql`${select(context, sorts, true).text}${settings}`;
  const { text, columns } = query({ ...context, depth: 0 }, ["small", "key", "key"]);
  const commonTables = [{ text: sql`common`, columns }];
  return sql`${optional(sql`WITH common AS (${text}) `)}${select({ ...context, commonTables }, sorts, true).text}${settings}`;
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
  const operator = random.pick([
    "UNION ALL",
    "UNION ALL",
    "UNION DISTINCT",
    "INTERSECT",
    "EXCEPT",
    "INTERSECT DISTINCT",
    "EXCEPT DISTINCT",
  ]);
  return { text: { ...sql`(${left.text}) ${operator} (${right.text})`, role: "query" }, columns: left.columns };
}

function select(context: Context, wanted: readonly Sort[], isOutermost = false): Relation {
  const { random } = context;
  const columns = wanted.map((sort) => ({ name: random.name("c"), sort: withDefaults(choosePlain(random, sort)) }));
  const shapes = [projection, projection, projection, grouping, grouping, grouping, windowing, windowing, correlation];
  const { items, clauses } = random.pick(shapes)(
    context,
    columns.map(({ sort }) => sort),
  );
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
  const count = (): string => `${random.pick([0, 1, 1, 2, 3, 10])}${random.pick(["", "", " OFFSET 1", " OFFSET 4"])}`;
  const limitBy = clause(random, 20, () => sql` LIMIT ${count()} BY ${random.pick(columns).name}`);
  return optional(sql` ORDER BY ${list(keys)}${limitBy}${clause(random, 50, () => ` LIMIT ${count()}`)}`);
}

function clause(random: Random, percent: number, make: () => Part): Part {
  return random.chance(percent) ? optional(make()) : "";
}

function filtered(context: Context, from: Relation): Fragment {
  const { random, depth } = context;
  const condition = (): Fragment =>
    depth > 0 && random.chance(25)
      ? membership({ ...context, depth: depth - 1 }, scopeOf(random, from.columns))
      : expression(withSubqueries(context, from), "bool", random.between(1, 2));
  const conditions = (): Fragment =>
    list(
      random.several(1, random.pick([1, 1, 2]), () => optional(condition())),
      " AND ",
    );
  return sql` FROM ${from.text}${clause(random, 45, () => sql` WHERE ${conditions()}`)}`;
}

function itemsIn(scope: Scope, sorts: readonly PlainSort[]): Fragment[] {
  return sorts.map((sort) => expression(scope, sort, scope.random.pick([0, 0, 0, 1])));
}

function projection(context: Context, sorts: readonly PlainSort[]): Body {
  const from = source(context);
  return { items: itemsIn(withSubqueries(context, from), sorts), clauses: filtered(context, from) };
}

function grouping(context: Context, sorts: readonly PlainSort[]): Body {
  const { random } = context;
  const from = source(context);
  const rows = scopeOf(random, from.columns);
  const usable = from.columns.filter(({ sort }) => isAmong(sort, "nestedKey"));
  const selected = usable.filter(({ sort }) => sorts.includes(sort));
  const picked = random.several(0, 3, () => random.pick(selected.length > 0 && random.chance(60) ? selected : usable));
  const keys = [...new Set(picked)].filter((key) => key !== undefined);
  const recipes = from.hasId ? [...AGGREGATE_RECIPES, ...CHOOSING_RECIPES] : AGGREGATE_RECIPES;
  const aggregates: Scope = { random, leaf: (sort) => fromRecipes(rows, recipes, sort, random.below(2)) };
  const groups = extended(aggregates, 50, scopeOf(random, keys).leaf);
  const having = clause(random, 25, () => sql` HAVING ${expression(groups, "bool", 1)}`);
  const groupBy = keys.length > 0 ? sql`${optional(sql` GROUP BY ${groupingKeys(rows, keys)}`)}${having}` : "";
  return { items: itemsIn(groups, sorts), clauses: sql`${filtered(context, from)}${groupBy}` };
}

function groupingKeys(rows: Scope, keys: readonly Column[]): Fragment {
  const { random } = rows;
  const names = keys.map(({ name }) => optional(name));
  if (random.chance(20)) return sql`${random.pick(["ROLLUP", "CUBE"])}(${list(names)})`;
  if (random.chance(8))
    return sql`GROUPING SETS (${list([sql`(${list(names)})`, optional(`(${keys[0]!.name})`), optional("()")])})`;
  return list(random.chance(25) ? [...names, optional(expression(rows, "key", 1))] : names);
}

function windowing(context: Context, sorts: readonly PlainSort[]): Body {
  const { random } = context;
  const from = random.chance(60) ? storedTable(context) : source(context);
  const rows = scopeOf(random, from.columns);
  const windows = extended(rows, 70, (sort) => windowCall(rows, sort, from.hasId ?? false));
  const qualify = clause(
    random,
    15,
    () => sql` QUALIFY ${windowCall(rows, "uint", from.hasId ?? false)!} ${random.pick(["<= 2", "= 1", "> 1"])}`,
  );
  return { items: itemsIn(windows, sorts), clauses: sql`${filtered(context, from)}${qualify}` };
}

function correlation(context: Context, sorts: readonly PlainSort[]): Body {
  const { random } = context;
  const from = aliased(context, storedTable(context));
  const items = itemsIn(scopeOf(random, from.columns), sorts);
  if (isAmong(sorts[0]!, "key") && random.chance(40))
    return {
      items: [correlatedExtreme(context, from, sorts[0]!), ...items.slice(1)],
      clauses: sql` FROM ${from.text}`,
    };
  return { items, clauses: sql` FROM ${from.text}${optional(sql` WHERE ${correlatedExists(context, from)}`)}` };
}
