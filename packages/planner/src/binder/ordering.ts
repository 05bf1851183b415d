import { dataType, integerRange, isNumber } from "@millrace/chunk/internal";
import type { Expr } from "@millrace/functions";
import type { Expression, Limit, LimitBy, OrderBy } from "../syntax/index.js";
import type { Item } from "./asterisk.js";
import { bindConstant } from "./expression.js";
import type { Placed, Scope } from "./scope.js";
import { bindKey } from "./select-list.js";

export interface OrderKey extends Placed {
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface BoundLimit {
  readonly limit: bigint | undefined;
  readonly offset: bigint;
  readonly withTies: boolean;
}

export interface BoundLimitBy {
  readonly keys: readonly Placed[];
  readonly limit: bigint;
  readonly offset: bigint;
}

const [, MAX_ROWS] = integerRange(dataType("UInt64"));

export function bindOrderBy(scope: Scope, orderBy: OrderBy, items: readonly Item[]): OrderKey[] {
  const { binder } = scope;
  const keys = orderBy.keys.flatMap(({ expression, descending, nulls, collation, fill, span }) => {
    if (fill) throw binder.unsupported(fill.span, "WITH FILL");
    if (collation !== undefined) throw binder.unsupported(span, "COLLATE");
    if (expression === "all" && items.some(({ name }) => name.toLowerCase() === "all")) {
      throw binder.error(span, "UNEXPECTED_EXPRESSION", "ORDER BY ALL is ambiguous, since a column is named all");
    }
    const bound = expression === "all" ? items : bindKey(scope, expression, items);
    return bound.map((key) => ({ expr: key.expr, span: key.span, descending, nullsFirst: nulls === "first" }));
  });
  if (orderBy.interpolate) throw binder.unsupported(orderBy.span, "INTERPOLATE");
  // Rows that tie on a key also tie on its repeat.
  const seen = new Set<Expr>();
  return keys.filter(({ expr }) => !seen.has(expr) && seen.add(expr));
}

export function bindLimit(scope: Scope, { count, offset, withTies, span }: Limit, isOrdered: boolean): BoundLimit {
  if (withTies && !isOrdered) throw scope.binder.error(span, "WITH_TIES_WITHOUT_ORDER_BY", "WITH TIES needs ORDER BY");
  return {
    limit: count && rowCount(scope, count, "LIMIT"),
    offset: offset ? rowCount(scope, offset, "OFFSET") : 0n,
    withTies,
  };
}

export function bindLimitBy(
  scope: Scope,
  { count, offset, keys, span }: LimitBy,
  items: readonly Item[],
): BoundLimitBy {
  const bound =
    keys === "all"
      ? items.filter(({ expr }) => !scope.aggregateIn(expr))
      : keys.flatMap((key) => bindKey(scope, key, items));
  if (bound.length === 0)
    throw scope.binder.error(span, "SYNTAX_ERROR", "LIMIT BY ALL found no column without an aggregate");
  return {
    keys: bound,
    limit: rowCount(scope, count, "LIMIT"),
    offset: offset ? rowCount(scope, offset, "OFFSET") : 0n,
  };
}

function rowCount(scope: Scope, expression: Expression, clause: string): bigint {
  const { binder } = scope;
  const { span } = expression;
  const bound = bindConstant(scope, expression);
  const value = bound && isNumber(bound.type) ? bound.value : null;
  if (value === null || typeof value === "string" || !Number.isFinite(Number(value)) || value > MAX_ROWS) {
    throw binder.error(span, "INVALID_LIMIT_EXPRESSION", `${clause} must be a constant number that fits UInt64`);
  }
  if (value < 0) throw binder.unsupported(span, `A negative ${clause}`);
  if (!Number.isInteger(Number(value))) throw binder.unsupported(span, `A fractional ${clause}`);
  return BigInt(value);
}
