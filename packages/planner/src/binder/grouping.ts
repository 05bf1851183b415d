import type { AggregateCall, Expr } from "@millrace/functions";
import type { GroupBy } from "../syntax/index.js";
import type { Item } from "./asterisk.js";
import { encloses, type Placed, type Scope } from "./scope.js";
import { bindKey } from "./select-list.js";

export interface Grouping {
  readonly keys: readonly Expr[];
  /** By the column that stands for the result. */
  readonly aggregates: ReadonlyMap<Expr, AggregateCall>;
}

/**
 * How the query groups its rows, if it does. `results` are all that it computes afterwards, which must be bound
 * already, since any of them may be what makes it an aggregating query.
 */
export function bindGrouping(
  scope: Scope,
  groupBy: GroupBy | undefined,
  items: readonly Item[],
  results: readonly Placed[],
): Grouping | undefined {
  const keys = new Set(groupBy ? bindKeys(scope, groupBy, items) : []);
  if (keys.size === 0 && scope.aggregates.size === 0) return undefined;
  checkGrouped(scope, keys, results);

  // A constant key splits no group, but one key must stay: with none, no rows would still make a group.
  const varying = [...keys].filter(({ kind }) => kind !== "constant");
  return {
    keys: varying.length > 0 ? varying : [...keys].slice(0, 1),
    aggregates: new Map([...scope.aggregates].map(([result, { call }]) => [result, call])),
  };
}

function bindKeys(scope: Scope, groupBy: GroupBy, items: readonly Item[]): Expr[] {
  const { binder } = scope;
  if (groupBy.modifier) throw binder.unsupported(groupBy.span, groupBy.modifier.toUpperCase());
  switch (groupBy.kind) {
    case "sets":
      throw binder.unsupported(groupBy.span, "GROUPING SETS");
    case "all":
      return largestPartsWithoutAggregates(scope, items);
    case "keys": {
      const keys = groupBy.keys.flatMap((key) => bindKey(scope, key, items));
      for (const key of keys) scope.forbidAggregates(key, "in GROUP BY");
      return keys.map(({ expr }) => expr);
    }
  }
}

function largestPartsWithoutAggregates(scope: Scope, items: readonly Item[]): Expr[] {
  const keys: Expr[] = [];
  const parts = new Set(items.map(({ expr }) => expr));
  for (const part of parts) {
    if (part.kind === "constant") continue;
    if (!scope.aggregateIn(part) && !scope.windows.findIn(part)) keys.push(part);
    else if (part.kind === "call") for (const arg of part.args) parts.add(arg);
  }
  return keys;
}

function checkGrouped(scope: Scope, keys: ReadonlySet<Expr>, results: readonly Placed[]): void {
  const checked = new Set([...keys, ...scope.aggregates.keys(), ...scope.windows.all.map(({ result }) => result)]);
  const check = (expr: Expr, place: Placed): void => {
    if (checked.has(expr)) return;
    checked.add(expr);
    if (expr.kind === "call") for (const arg of expr.args) check(arg, place);
    if (expr.kind !== "column") return;
    const mention = scope.mentions.find((other) => other.expr === expr && encloses(place.span, other.span));
    const { name } = scope.relation!.header[expr.index]!;
    const message = `Column ${name} is neither in GROUP BY nor inside an aggregate function`;
    throw scope.binder.error((mention ?? place).span, "NOT_AN_AGGREGATE", message);
  };
  for (const result of results) check(result.expr, result);
}
