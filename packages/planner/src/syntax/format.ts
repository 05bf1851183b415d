import type { Expression } from "./ast.js";

/** An expression as SQL that parses to the same tree. */
export function formatExpression(sql: string, { span }: Expression): string {
  return sql.slice(span.start, span.end);
}
