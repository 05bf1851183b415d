// The names that a query declares, which are visible all through it, before their place in the text as well as after.
import type { CommonTable, Expression, Select } from "../syntax/index.js";
import type { Binder } from "./binder.js";

/** An alias may be given several times, to expressions that turn out to be equal. */
export type Aliases = ReadonlyMap<string, ReadonlySet<Expression>>;

export interface CommonTableInScope {
  readonly table: CommonTable;
  /** What its own query inherits. */
  readonly environment: Environment;
}

/** What a query inherits from the WITH clauses around it. */
export interface Environment {
  readonly aliases: Aliases;
  readonly commonTables: ReadonlyMap<string, CommonTableInScope>;
  /** How many queries enclose it. */
  readonly depth: number;
}

export const OUTERMOST: Environment = { aliases: new Map(), commonTables: new Map(), depth: 0 };

/** The environment of the queries inside `select`. */
export function environmentWithin(binder: Binder, select: Select, outer: Environment): Environment {
  const depth = outer.depth + 1;
  if (select.with.length === 0) return { ...outer, depth };

  const aliases = new Map([...outer.aliases, ...aliasesIn(withExpressions(select))]);
  const commonTables = new Map(outer.commonTables);
  const environment = { aliases, commonTables, depth };
  for (const table of select.with) {
    if (table.kind !== "commonTable") continue;
    if (table.materialized) throw binder.unsupported(table.span, "A MATERIALIZED common table");
    if (commonTables.get(table.name)?.environment === environment) {
      throw binder.error(table.span, "MULTIPLE_EXPRESSIONS_FOR_ALIAS", `There are two tables named ${table.name}`);
    }
    commonTables.set(table.name, { table, environment });
  }
  return environment;
}

/** Inside a common table, its name means what it would without it. */
export function environmentOf({ table, environment }: CommonTableInScope, user: Environment): Environment {
  // Leaving out all that the user cannot see also ends a cycle through several tables.
  const isVisible = ([name, other]: [string, CommonTableInScope]): boolean =>
    other.table !== table && user.commonTables.has(name);
  const commonTables = new Map([...environment.commonTables].filter(isVisible));
  return { aliases: environment.aliases, commonTables, depth: user.depth };
}

export function aliasesOf(select: Select): Aliases {
  const { items, prewhere, where, groupBy, having, orderBy, limit } = select;
  const clauses = [
    ...withExpressions(select),
    ...items,
    ...(groupBy?.kind === "keys" ? groupBy.keys : []),
    ...(orderBy?.keys.map(({ expression }) => expression) ?? []),
    ...[prewhere, where, having, limit?.count, limit?.offset],
  ];
  return aliasesIn(clauses.filter((clause) => typeof clause === "object"));
}

function withExpressions(select: Select): Expression[] {
  return select.with.filter((item) => item.kind !== "commonTable");
}

function aliasesIn(roots: readonly Expression[]): Aliases {
  const aliases = new Map<string, Set<Expression>>();
  const expressions = [...roots];
  for (const expression of expressions) {
    const { alias } = expression;
    if (alias !== undefined) aliases.set(alias, (aliases.get(alias) ?? new Set<Expression>()).add(expression));
    for (const part of partsOf(expression)) expressions.push(part);
  }
  return aliases;
}

/** Lambdas and subqueries keep their aliases to themselves. */
function partsOf(expression: Expression): readonly Expression[] {
  if (expression.kind === "call") return expression.filter ? [...expression.args, expression.filter] : expression.args;
  if (expression.kind !== "asterisk") return [];
  return expression.transformers.flatMap((change) => (change.kind === "replace" ? change.replacements : []));
}
