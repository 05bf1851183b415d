// The kinds of SELECT, from its list to QUALIFY.
import { AGGREGATE_RECIPES, CHOOSING_RECIPES } from "./aggregate-recipes.js";
import { type Column, expression, extended, fromRecipes, type Scope, scopeOf } from "./expressions.js";
import { type Fragment, list, maybe, optional, type Part, render, sql } from "./fragment.js";
import type { Context } from "./queries.js";
import { choosePlain, isAmong, type PlainSort, withDefaults } from "./sorts.js";
import { type Relation, source, storedTable } from "./sources.js";
import { membership, withSubqueries } from "./subqueries.js";
import { windowCall } from "./windows.js";

interface Body {
  readonly items: readonly Part[];
  readonly clauses: Fragment;
}

export function body(context: Context, sorts: readonly PlainSort[]): Body {
  return context.random.pick([projection, projection, grouping, grouping, grouping, windowing, windowing])(
    context,
    sorts,
  );
}

function filtered(context: Context, from: Relation): Fragment {
  const { random, depth } = context;
  const condition = (): Fragment =>
    depth > 0 && random.chance(25)
      ? membership({ ...context, depth: depth - 1 }, scopeOf(random, from.columns))
      : expression(withSubqueries(context, from), "bool", random.between(1, 2));
  const conditions = [...(from.conditions ?? []), ...random.several(0, random.pick([0, 1, 1, 2]), condition)].map(
    (one) => optional(one),
  );
  return sql` FROM ${from.text}${conditions.length > 0 ? optional(sql` WHERE ${list(conditions, " AND ")}`) : ""}`;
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
  const hasSubtotals = random.chance(25);
  const keys = groupingKeys(context, from, sorts, hasSubtotals ? 0 : 1);
  const recipes = from.hasId ? [...AGGREGATE_RECIPES, ...CHOOSING_RECIPES] : AGGREGATE_RECIPES;
  const aggregates: Scope = { random, leaf: (sort) => fromRecipes(rows, recipes, sort, random.below(2)) };
  const groups = extended(aggregates, 50, scopeOf(random, keys).leaf);
  if (keys.length === 0) return { items: itemsIn(groups, sorts), clauses: filtered(context, from) };

  const names = list(keys.map(({ name }) => optional(name)));
  const subtotals = random.pick([
    sql`ROLLUP(${names})`,
    sql`CUBE(${names})`,
    sql`GROUPING SETS (${list([sql`(${names})`, optional(`(${keys[0]!.name})`), optional("()")])})`,
  ]);
  // Without an aggregate, ClickHouse loses the row of an empty grouping set.
  const conditions = [
    ...(hasSubtotals ? ["count() >= 0"] : []),
    ...(random.chance(25) ? [optional(expression(groups, "bool", 1))] : []),
  ];
  const having = conditions.length > 0 ? sql` HAVING ${list(conditions, " AND ")}` : "";
  const groupBy = sql`${hasSubtotals ? subtotals : names}${hasSubtotals ? having : optional(having)}`;
  const scope =
    !hasSubtotals && random.chance(15) ? extended(groups, 50, (sort) => windowCall(groups, sort, false)) : groups;
  return {
    items: itemsIn(scope, sorts),
    clauses: sql`${filtered(context, from)}${optional(sql` GROUP BY ${groupBy}`)}`,
  };
}

/** Columns and expressions, mostly of the sorts that are to be selected. */
function groupingKeys(
  { random, usesNulls }: Context,
  from: Relation,
  sorts: readonly PlainSort[],
  depth: number,
): Column[] {
  const usable = sorts.filter((sort) => isAmong(sort, "nestedKey"));
  const keys = random.several(0, 3, (): Column => {
    const sort = usable.length > 0 && random.chance(60) ? random.pick(usable) : choosePlain(random, "nestedKey");
    return {
      name: render(expression(scopeOf(random, from.columns), sort, random.pick([0, 0, depth]))),
      sort: withDefaults(sort),
    };
  });
  const readsColumn = ({ name }: Column): boolean =>
    from.columns.some((column) => name.split(/[^\w.]+/).includes(column.name));
  const distinct = new Map(keys.map((key) => [key.name, key]));
  return [...distinct.values()].filter((key) => readsColumn(key) && !(usesNulls && key.sort === "pair"));
}

function windowing(context: Context, sorts: readonly PlainSort[]): Body {
  const { random } = context;
  const from = random.chance(60) ? storedTable(context) : source(context);
  const rows = scopeOf(random, from.columns);
  const call = (sort: PlainSort): Fragment | undefined => windowCall(rows, sort, from.hasId ?? false);
  const qualify = maybe(random, 15, () => sql` QUALIFY ${call("uint")!} ${random.pick(["<= 2", "= 1", "> 1"])}`);
  return { items: itemsIn(extended(rows, 70, call), sorts), clauses: sql`${filtered(context, from)}${qualify}` };
}
