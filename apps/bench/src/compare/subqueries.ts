import { AGGREGATE_RECIPES } from "./aggregate-recipes.js";
import { expression, extended, fromRecipes, type Scope, scopeOf } from "./expressions.js";
import { type Fragment, list, optional, sql } from "./fragment.js";
import { type Context, query } from "./queries.js";
import { choosePlain, isNested, type PlainSort } from "./sorts.js";
import { aliased, equality, type Relation, storedTable } from "./sources.js";

/** A scope of the relation's columns, in which some leaves are subqueries. */
export function withSubqueries(context: Context, { columns }: Relation): Scope {
  const scope = scopeOf(context.random, columns);
  if (context.depth === 0) return scope;
  const inner = { ...context, depth: context.depth - 1 };
  const tested = extended(scope, 3, (sort) => (isNested(sort) ? undefined : scalarSubquery(inner, sort)));
  return extended(tested, 20, (sort) => (sort === "bool" ? membership(inner, scope) : undefined));
}

function scalarSubquery(context: Context, sort: PlainSort): Fragment | undefined {
  const { text, columns } = storedTable(context);
  const value = fromRecipes(scopeOf(context.random, columns), AGGREGATE_RECIPES, sort, 0);
  return value && sql`(SELECT ${value} FROM ${text})`;
}

export function membership(context: Context, scope: Scope): Fragment {
  const { random } = context;
  const sorts = random.several(1, random.pick([1, 1, 2]), () => choosePlain(random, "key"));
  const { text } = query(context, sorts);
  if (random.chance(10)) return sql`EXISTS (${text})`;
  return sql`((${list(sorts.map((sort) => sought(scope, sort)))}) ${random.pick(["IN", "NOT IN"])} (${text}))`;
}

/** ClickHouse cuts a value to the type of the subquery's column, so that 3.25 is among the 3s. */
function sought(scope: Scope, sort: PlainSort): Fragment {
  const value = expression(scope, sort === "moment" ? "time" : sort === "day" ? "date" : sort, scope.random.below(2));
  if (sort === "moment") return sql`toDateTime(${value})`;
  return sort === "decimal" ? sql`trunc(${value})` : value;
}

/** A table that is filtered by a correlated subquery, or has one as a further column. */
export function correlated(context: Context): Relation {
  const { random } = context;
  const table = storedTable(context);
  const outer = aliased(context, table);
  if (random.chance(60))
    return {
      ...table,
      text: sql`(SELECT * FROM ${outer.text}${optional(sql` WHERE ${correlatedExists(context, outer)}`)})`,
    };
  const added = { name: random.name("v"), sort: choosePlain(random, "key") };
  const text = sql`(SELECT *, ${correlatedExtreme(context, outer, added.sort)} AS ${added.name} FROM ${outer.text})`;
  return { text, columns: [...table.columns.filter(({ sort }) => sort !== added.sort), added], hasId: true };
}

function correlatedExists(context: Context, outer: Relation): Fragment {
  const { random } = context;
  const inner = aliased(context, storedTable(context));
  // ClickHouse finds nothing for a row in which any column that the subquery reads is NULL.
  const outerId = outer.columns[0]!.name;
  const residual = random.chance(30)
    ? sql`${expression(scopeOf(random, inner.columns), "int", 0)} ${random.pick(["<", "!=", ">="])} ${outerId}`
    : expression(scopeOf(random, inner.columns), "bool", 1);
  const condition = list([equality(context, inner, outer), optional(residual)], " AND ");
  return sql`${random.pick(["", "NOT "])}EXISTS (SELECT 1 FROM ${inner.text} WHERE ${condition})`;
}

/** Only `min` and `max`, since ClickHouse counts an inner row once for each outer row that has its key. */
function correlatedExtreme(context: Context, outer: Relation, sort: PlainSort): Fragment {
  const { random } = context;
  const inner = aliased(context, storedTable(context));
  const value = sql`${random.pick(["min", "max"])}(${expression(scopeOf(random, inner.columns), sort, 0)})`;
  return sql`(SELECT ${value} FROM ${inner.text} WHERE ${equality(context, inner, outer)})`;
}
