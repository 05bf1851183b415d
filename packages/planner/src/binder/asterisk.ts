import type { Asterisk, ColumnTransformer, Expression } from "../syntax/index.js";
import { suggestion } from "./binder.js";
import { bindExpression } from "./expression.js";
import type { SourceColumn } from "./relation.js";
import type { Placed, Scope } from "./scope.js";

/** One column of a query's result. */
export interface Item extends Placed {
  readonly name: string;
}

/** A column that an asterisk stands for. */
interface Match {
  readonly column: SourceColumn;
  readonly replacement?: Expression | undefined;
}

export function expandAsterisk(scope: Scope, asterisk: Asterisk): Item[] {
  const matches = matchesOf(scope, asterisk);
  scope.binder.count(asterisk.span, matches.length);
  return matches.map(({ column, replacement }) => ({
    name: column.name,
    expr: replacement ? bindExpression(scope, replacement) : scope.read(column, asterisk.span),
    span: (replacement ?? asterisk).span,
  }));
}

export function namesMatchedBy(scope: Scope, asterisk: Asterisk): string[] {
  return matchesOf(scope, asterisk).map(({ column }) => column.name);
}

function matchesOf(scope: Scope, { qualifier, columns, transformers, alias, span }: Asterisk): Match[] {
  const { binder } = scope;
  if (columns) throw binder.unsupported(span, "COLUMNS");
  if (alias !== undefined) throw binder.error(span, "SYNTAX_ERROR", "An asterisk cannot have an alias");

  const all = scope.relation?.columns ?? [];
  const table = qualifier.join(".");
  const chosen = qualifier.length === 0 ? all : all.filter(({ qualifiers }) => qualifiers.includes(table));
  if (qualifier.length > 0 && chosen.length === 0) {
    const tables = new Set(all.flatMap(({ qualifiers }) => qualifiers));
    throw binder.error(span, "UNKNOWN_IDENTIFIER", `Unknown table ${table}${suggestion(table, tables)}`);
  }
  let matches = chosen.map((column): Match => ({ column }));
  for (const transformer of transformers) matches = transform(scope, matches, transformer);
  return matches;
}

function transform({ binder }: Scope, matches: readonly Match[], transformer: ColumnTransformer): Match[] {
  const { span } = transformer;
  if (transformer.kind === "apply") throw binder.unsupported(span, "APPLY");
  const requireAll = (names: Iterable<string | undefined>): void => {
    const present = new Set<string | undefined>(matches.map(({ column }) => column.name));
    const missing = [...names].find((name) => !present.has(name));
    if (missing !== undefined) throw binder.error(span, "BAD_ARGUMENTS", `STRICT needs a column named ${missing}`);
  };

  if (transformer.kind === "except") {
    if ("pattern" in transformer.columns) throw binder.unsupported(span, "EXCEPT with a pattern");
    const names = new Set(transformer.columns.names.map(({ parts }) => parts.join(".")));
    if (transformer.strict) requireAll(names);
    return matches.filter(({ column }) => !names.has(column.name));
  }
  const replacements = new Map(transformer.replacements.map((replacement) => [replacement.alias, replacement]));
  if (transformer.strict) requireAll(replacements.keys());
  return matches.map(({ column, replacement }) => ({
    column,
    replacement: replacements.get(column.name) ?? replacement,
  }));
}
