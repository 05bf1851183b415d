import { MillraceError } from "@millrace/chunk";
import { Account, type Heap, isNested, type Scalar } from "@millrace/chunk/internal";
import { evaluateConstant } from "../compiler/program.js";
import { intervalOf } from "../scalar/time/units.js";
import { bindingOf, isVolatile } from "./call.js";
import { constant, type Expr } from "./expr.js";

/** The value of an expression that reads no column and calls no user's function. It throws what the expression does. */
export function evaluate(expr: Expr, heap: Heap): Scalar {
  if (expr.kind === "constant") return expr.value;
  const account = Account.open(heap);
  try {
    return evaluateConstant(account, expr);
  } finally {
    account.close();
  }
}

/**
 * Replaces a call whose value is already known by that value. It looks at one node, so apply it as a tree is built. A
 * call that fails is left as it is, since it may stand in a branch that no row takes.
 */
export function fold(expr: Expr, heap: Heap): Expr {
  if (expr.kind !== "call") return expr;
  const binding = bindingOf(expr);
  if ("replacement" in binding && binding.replacement.kind === "constant") return binding.replacement;
  if (isVolatile(expr) || isNested(expr.type) || !expr.args.every(isKnown)) return expr;
  try {
    return constant(evaluate(expr, heap), expr.type);
  } catch (error) {
    if (error instanceof MillraceError && error.code !== "LOGICAL_ERROR") return expr;
    throw error;
  }
}

/** An interval stays a call even when its count is a constant, since no type can hold it. */
function isKnown(arg: Expr): boolean {
  return (intervalOf(arg)?.count ?? arg).kind === "constant";
}
