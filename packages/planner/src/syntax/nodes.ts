import type { Call, Expression, Literal, Query, Select, Span } from "./ast.js";

// Builders for the nodes that stand for operators and other shorthand.

export function call(name: string, args: readonly Expression[], span: Span): Call {
  return { kind: "call", name, args, span };
}

export function literal(value: Literal["value"], span: Span): Literal {
  return { kind: "literal", value, span };
}

/** `SELECT aggregate(*) FROM (query)` */
export function aggregateOf(aggregate: "min" | "max" | "onlyValue", query: Query, span: Span): Select {
  const of = (name: string): Expression =>
    call(name, [{ kind: "asterisk", qualifier: [], transformers: [], span }], span);
  const literal = (value: bigint | null): Expression => ({ kind: "literal", value, span });
  const hasOneValue = call("equals", [of("uniqExact"), literal(1n)], span);
  return {
    kind: "select",
    with: [],
    recursive: false,
    distinct: false,
    items: [aggregate === "onlyValue" ? call("if", [hasOneValue, of("any"), literal(null)], span) : of(aggregate)],
    from: { kind: "derivedTable", query, final: false, span },
    withTotals: false,
    windows: [],
    settings: [],
    span,
  };
}
