// IN with a subquery that is not correlated: its rows become a set before the query reads its own.
import { typeName } from "@millrace/chunk";
import { isNested } from "@millrace/chunk/internal";
import { call, column, type Expr, inSet, literalOf, NULL, packed } from "@millrace/functions";
import { newPublishedName } from "../../plan/combining-steps.js";
import { allOf } from "../../plan/conditions.js";
import { inTypeOfSet } from "../../plan/join-keys.js";
import { aggregatingStep, columnsOf, expressionStep, filterStep, positionsOf, type Step } from "../../plan/step.js";
import type { Span } from "../../syntax/index.js";
import type { Binder } from "../binder.js";
import type { SubqueryAnswer } from "./subquery.js";

export function bindSet(binder: Binder, plan: Step, values: readonly Expr[], span: Span): SubqueryAnswer {
  const members = plan.header.map(({ type }, position) => column(position, type));
  const keysFor = (given: readonly Expr[]): (readonly [Expr, Expr])[] =>
    pairUp(binder, given, members, span).map(([value, member]) => {
      const alike = binder.at(span, () => inTypeOfSet(value, member));
      if (alike) return isNested(alike[0].type) ? [packed(alike[0]), packed(alike[1])] : alike;
      const message = `IN cannot look for a ${typeName(value.type)} among values of ${typeName(member.type)}`;
      throw binder.error(span, "TYPE_MISMATCH", message);
    });
  if (pairUp(binder, values, members, span).some(([{ type }]) => type.kind === "Nothing")) {
    return () => (members.length === 1 ? NULL : literalOf(0n));
  }

  const name = newPublishedName();
  const keys = keysFor(values).map(([, member]) => member);
  binder.addSets([{ name, plan: distinctValues(plan, keys) }]);
  return (given) =>
    nullWithValue(
      given,
      inSet(
        name,
        keysFor(given).map(([value]) => value),
      ),
    );
}

/** Each value with the column that it is looked for in. Either side may be one Tuple for the other's several. */
export function pairUp(
  binder: Binder,
  values: readonly Expr[],
  members: readonly Expr[],
  span: Span,
): (readonly [Expr, Expr])[] {
  const [left, right] = [values, members].map(spread);
  if (left!.length === right!.length) return left!.map((value, i) => [value, right![i]!]);
  const message = `IN has ${left!.length} values on its left, and its subquery gives ${right!.length}`;
  throw binder.error(span, "NUMBER_OF_COLUMNS_DOESNT_MATCH", message);
}

function spread(exprs: readonly Expr[]): readonly Expr[] {
  const only = exprs[0]!;
  if (exprs.length > 1 || only.type.kind !== "Tuple") return exprs;
  return only.type.elements.map((_, i) => call("tupleElement", [only, literalOf(BigInt(i + 1))]));
}

/** One value that is NULL makes IN NULL. Among several it only matches nothing. */
export function nullWithValue([value, another]: readonly Expr[], isFound: Expr): Expr {
  return value!.type.nullable && !another ? call("if", [call("isNull", [value!]), NULL, isFound]) : isFound;
}

function distinctValues(plan: Step, keys: readonly Expr[]): Step {
  const computed = expressionStep(
    plan,
    "Before CreatingSet",
    keys.map((expr, i) => ({ name: plan.header[i]?.name ?? "key", expr })),
  );
  const columns = columnsOf(computed);
  const tests = columns.filter(({ expr }) => expr.type.nullable).map(({ expr }) => call("isNotNull", [expr]));
  const present = tests.length > 0 ? filterStep(computed, "IN", allOf(tests), positionsOf(computed.header)) : computed;
  const values = columns.map(({ name, expr }) => ({
    name,
    expr: expr.type.nullable ? call("assumeNotNull", [expr]) : expr,
  }));
  return { ...aggregatingStep(present, values, []), description: "DISTINCT" };
}
