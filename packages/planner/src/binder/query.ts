import { typeName } from "@millrace/chunk";
import { isCondition } from "@millrace/functions";
import { operandsOf } from "../plan/expressions.js";
import type { Step } from "../plan/step.js";
import type { Expression, Query, Select } from "../syntax/index.js";
import type { Item } from "./asterisk.js";
import type { Binder } from "./binder.js";
import { aliasesOf, type Environment, environmentWithin, OUTERMOST } from "./declarations.js";
import { bindPlaced } from "./expression.js";
import { bindGrouping, bindKeyLists, type Grouping, hasSets } from "./grouping.js";
import { NullableKeys } from "./nullable-keys.js";
import { type BoundLimit, type BoundLimitBy, bindLimit, bindLimitBy, bindOrderBy, type OrderKey } from "./ordering.js";
import { PlanBuilder } from "./plan-builder.js";
import { type Placed, Scope } from "./scope.js";
import { bindSelectList } from "./select-list.js";
import { bindFrom } from "./table.js";
import { exprsReadBy, type SharedSort } from "./windows.js";

/** As deep as the parser lets subqueries go. Common tables nest without any nesting in the text. */
const MAX_QUERY_DEPTH = 200;

interface Clauses {
  readonly prewhere: Placed | undefined;
  readonly where: Placed | undefined;
  readonly grouping: Grouping | undefined;
  readonly having: Placed | undefined;
  readonly windows: readonly SharedSort[];
  readonly qualify: Placed | undefined;
  readonly items: readonly Item[];
  readonly isDistinct: boolean;
  readonly order: readonly OrderKey[];
  readonly limitBy: BoundLimitBy | undefined;
  readonly limit: BoundLimit | undefined;
}

/** Settles what a query means, as a plan that no rule has touched. */
export async function bindQuery(binder: Binder, query: Query, outer: Environment = OUTERMOST): Promise<Step> {
  if (query.kind === "setOperation") throw binder.unsupported(query.span, query.operator.toUpperCase());
  if (outer.depth > MAX_QUERY_DEPTH) {
    throw binder.error(query.span, "TOO_DEEP_SUBQUERIES", `Queries are nested more than ${MAX_QUERY_DEPTH} deep`);
  }
  refuseUnsupportedClauses(binder, query, outer);

  const environment = environmentWithin(binder, query, outer);
  const aliases = aliasesOf(query);
  const relation = await bindFrom(binder, query, environment, aliases);
  const clauses = bindClauses(new Scope(binder, environment, aliases, relation), query);
  return arrange(new PlanBuilder(binder.pool, relation.plan), clauses);
}

function refuseUnsupportedClauses(binder: Binder, select: Select, outer: Environment): void {
  const clauses = {
    "WITH RECURSIVE": select.recursive && select,
    "SETTINGS in a subquery": outer.depth > 0 && select.settings[0],
  };
  for (const [name, node] of Object.entries(clauses)) if (node) throw binder.unsupported(node.span, name);
}

/** The clauses that come after any grouping. */
function bindResults(
  scope: Scope,
  select: Select,
): Pick<Clauses, "items" | "having" | "qualify" | "order" | "limitBy"> {
  scope.windows.declare(select.windows);
  // An asterisk's columns are not bound as expressions.
  const items = bindSelectList(scope, select).map((item) => ({
    ...item,
    expr: scope.nullableKeys?.after(item.expr) ?? item.expr,
  }));
  const having = select.having && bindCondition(scope, select.having, "HAVING");
  const qualify = select.qualify && bindCondition(scope, select.qualify, "QUALIFY");
  const order = select.orderBy ? bindOrderBy(scope, select.orderBy, items) : [];
  const limitBy = select.limitBy && bindLimitBy(scope, select.limitBy, items);
  return { items, having, qualify, order, limitBy };
}

function bindClauses(scope: Scope, select: Select): Clauses {
  if (scope.binder.context.settings.group_by_use_nulls && hasSets(select.groupBy))
    scope.nullableKeys = new NullableKeys(scope);
  const first = bindResults(scope, select);
  const prewhere = select.prewhere && bindCondition(scope, select.prewhere, "PREWHERE");
  const where = select.where && bindCondition(scope, select.where, "WHERE");
  const keyLists = bindKeyLists(scope, select.groupBy, first.items);
  scope.nullableKeys?.applyTo(keyLists.flat());
  const { items, having, qualify, order, limitBy } = scope.nullableKeys ? bindResults(scope, select) : first;
  const grouping = bindGrouping(scope, select, keyLists, [
    ...items,
    ...[having, qualify].filter((condition) => condition !== undefined),
    ...scope.windows.operands,
    ...order,
    ...(limitBy?.keys ?? []),
  ]);
  const limit = select.limit && bindLimit(scope, select.limit, order.length > 0);
  const windows = scope.windows.sharedSorts();
  return {
    prewhere,
    where,
    grouping,
    having,
    windows,
    qualify,
    items,
    isDistinct: select.distinct,
    order,
    limitBy,
    limit,
  };
}

function bindCondition(
  scope: Scope,
  expression: Expression,
  clause: "PREWHERE" | "WHERE" | "HAVING" | "QUALIFY",
): Placed {
  const condition = bindPlaced(scope, expression);
  if (clause === "HAVING") scope.windows.forbid(condition, "in HAVING");
  else if (clause !== "QUALIFY") scope.forbidAggregates(condition, `in ${clause}`);
  const { type } = condition.expr;
  if (isCondition(type)) return condition;
  const message = `The condition of ${clause} must be a number, not ${typeName(type)}`;
  throw scope.binder.error(condition.span, "ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER", message);
}

/** Puts the clauses in the order that SQL runs them. */
function arrange(builder: PlanBuilder, clauses: Clauses): Step {
  const { prewhere, where, grouping, having, windows, qualify, items, isDistinct, order, limitBy, limit } = clauses;
  const results = [...items, ...order, ...(limitBy?.keys ?? [])].map(({ expr }) => expr);
  const afterHaving = [...results, ...windows.flatMap(exprsReadBy), ...(qualify ? [qualify.expr] : [])];
  const afterWhere = grouping
    ? [...grouping.keys, ...[...grouping.aggregates.values()].flatMap(operandsOf)]
    : [...afterHaving, ...(having ? [having.expr] : [])];

  if (prewhere) builder.filter("PREWHERE", prewhere.expr, where ? [where.expr, ...afterWhere] : afterWhere);
  if (where) builder.filter("WHERE", where.expr, afterWhere);
  if (grouping) builder.aggregate(grouping, having?.expr);
  if (having && !grouping?.hasTotals) builder.filter("HAVING", having.expr, afterHaving);
  for (const window of windows) builder.window(window);
  if (qualify) builder.filter("QUALIFY", qualify.expr, results);
  builder.compute(order.length > 0 ? "(Before ORDER BY + Projection)" : "Projection", results);
  if (isDistinct) builder.distinct(items);
  if (order.length > 0) builder.sort("Sorting for ORDER BY", order);
  if (limitBy) builder.limitBy(limitBy);
  if (limit) builder.limit(limit, order);
  return builder.finish("Project names", items);
}
