import type { Call, Expression, Literal, Query, Select, Span } from "./ast.js";

// Builders for the nodes that stand for operators and other shorthand.

export function call(name: string, args: readonly Expression[], span: Span): Call {
  return { kind: "call", name, args, span };
}

export function literal(value: Literal["value"], span: Span): Literal {
  return { kind: "literal", value, span };
}

/** `SELECT aggregate(*) FROM (query)` */
export function aggregateOf(aggregate: string, query: Query, span: Span): Select {
  return {
    kind: "select",
    with: [],
    recursive: false,
    distinct: false,
    items: [call(aggregate, [{ kind: "asterisk", qualifier: [], transformers: [], span }], span)],
    from: { kind: "derivedTable", query, final: false, span },
    withTotals: false,
    windows: [],
    settings: [],
    span,
  };
}
