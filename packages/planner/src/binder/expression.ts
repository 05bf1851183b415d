import { dataType, isNested } from "@millrace/chunk/internal";
import {
  type ConstantExpr,
  constant,
  type Expr,
  evaluate,
  hasElement,
  literalOf,
  nodesOf,
  textConstant,
} from "@millrace/functions";
import type { Expression, Identifier, Literal, Parameter } from "../syntax/index.js";
import { bindCall } from "./call.js";
import { identifierOf, isIdentifierParameter, parameterValue } from "./parameter.js";
import type { Placed, Scope } from "./scope.js";

export function bindExpression(scope: Scope, expression: Expression): Expr {
  const { alias } = expression;
  if (alias === undefined || scope.isOpen(alias)) return bindIgnoringAlias(scope, expression);
  const isDeclared = scope.definitionsOf(alias).includes(expression);
  return isDeclared ? scope.aliasValue(alias, bindIgnoringAlias) : bindIgnoringAlias(scope, expression);
}

export function bindPlaced(scope: Scope, expression: Expression): Placed {
  return { expr: bindExpression(scope, expression), span: expression.span };
}

/** The value of an expression, or nothing if that is not known until the query runs. */
export function bindConstant(scope: Scope, expression: Expression): ConstantExpr | undefined {
  const expr = bindExpression(scope, expression);
  for (const node of nodesOf([expr]))
    if (node.kind === "column" || (node.kind === "call" && node.user)) return undefined;
  const { binder } = scope;
  if (isNested(expr.type)) throw binder.unsupported(expression.span, `A value of kind ${expr.type.kind} in this place`);
  const value = binder.at(expression.span, () => evaluate(expr, binder.context.heap));
  return constant(value, expr.type);
}

function bindIgnoringAlias(scope: Scope, expression: Expression): Expr {
  const { binder } = scope;
  binder.descend(expression.span);
  try {
    switch (expression.kind) {
      case "literal":
        return binder.pool.constant(constantOf(expression));
      case "identifier":
        return bindName(scope, expression);
      case "parameter":
        return bindParameter(scope, expression);
      case "call":
        return bindCall(scope, expression);
      case "asterisk":
        throw binder.error(expression.span, "UNSUPPORTED_METHOD", "An asterisk cannot stand for one value");
      case "lambda":
        throw binder.unsupported(expression.span, "A lambda function");
      case "subquery":
        throw binder.unsupported(expression.span, "A subquery in an expression");
    }
  } finally {
    binder.ascend();
  }
}

/** A string in the syntax tree is bytes already. */
function constantOf({ value }: Literal): ConstantExpr {
  return typeof value === "string" ? constant(value, dataType("String")) : literalOf(value);
}

/** The longest start of the name that means something is the value, and the rest name elements of Tuples in it. */
function bindName(scope: Scope, { parts, span }: Identifier): Expr {
  const { binder } = scope;
  for (let length = parts.length; length > 0; length--) {
    const meaning = scope.lookUp(parts.slice(0, length));
    if (!meaning) continue;
    let expr = "alias" in meaning ? scope.aliasValue(meaning.alias, bindIgnoringAlias) : scope.read(meaning, span);
    for (const name of parts.slice(length)) {
      if (!hasElement(expr.type, name)) throw scope.unknownName(parts, span);
      expr = binder.call(span, "tupleElement", [expr, binder.pool.constant(textConstant(name))]);
    }
    return expr;
  }
  throw scope.unknownName(parts, span);
}

function bindParameter(scope: Scope, parameter: Parameter): Expr {
  const { binder } = scope;
  if (isIdentifierParameter(parameter)) return bindName(scope, identifierOf(binder, parameter));
  return binder.pool.constant(parameterValue(binder, parameter));
}
