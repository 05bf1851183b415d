import { MillraceError } from "@millrace/chunk";
import { textConstant } from "@millrace/functions";
import type { Table as CatalogTable, TableArgument } from "../catalog.js";
import { positionsOf, readStep, type Step } from "../plan/step.js";
import type { Expression, Select, Span, Table } from "../syntax/index.js";
import { type Binder, suggestion } from "./binder.js";
import { type Aliases, type Environment, environmentOf, findCommonTable, OUTERMOST } from "./declarations.js";
import { isPlainCall } from "./elements.js";
import { bindConstant } from "./expression.js";
import { identifierOf, isIdentifierParameter } from "./parameter.js";
import { bindQuery } from "./query.js";
import { Relation } from "./relation.js";
import { Scope } from "./scope.js";
import { bindView, withAliasColumns } from "./tables/stored.js";

/** A table before its alias is applied. */
interface Source {
  readonly plan: Step;
  readonly qualifiers?: readonly string[];
  readonly columnNames?: readonly string[] | undefined;
  /** How many of the last columns are virtual. */
  readonly virtualCount?: number | undefined;
}

/** `aliases` are those of the SELECT, which a table function's arguments may use. */
export function bindFrom(
  binder: Binder,
  select: Select,
  environment: Environment,
  aliases: Aliases,
): Promise<Relation> {
  const { span, from = { kind: "table", database: "system", name: "one", final: false, span } } = select;
  if (from.kind === "join") throw binder.unsupported(from.right.span, "JOIN");
  if (from.kind === "arrayJoin") throw binder.unsupported(from.arrays[0]?.span ?? from.span, "ARRAY JOIN");
  return bindTable(binder, from, environment, aliases);
}

export async function bindTable(
  binder: Binder,
  table: Table,
  environment: Environment = { ...OUTERMOST, depth: 1 },
  aliases: Aliases = new Map(),
): Promise<Relation> {
  const { span, alias } = table;
  if (table.final) throw binder.unsupported(span, "FINAL");
  if (table.sample) throw binder.unsupported(table.sample.size.span, "SAMPLE");

  const {
    plan,
    qualifiers = [],
    columnNames,
    virtualCount = 0,
  } = await bindSource(new Scope(binder, environment, aliases), table);
  const count = plan.header.length - virtualCount;
  const names = table.columnNames ?? columnNames;
  if (names && (names.length !== count || new Set(names).size < names.length)) {
    throw binder.error(span, "BAD_ARGUMENTS", `Expected ${count} different names, one for each column`);
  }
  const header = plan.header.map(({ name, type }, position) => ({ name: names?.[position] ?? name, type }));
  return new Relation(plan, header, alias === undefined ? qualifiers : [alias, ...qualifiers], count);
}

async function bindSource(scope: Scope, table: Table): Promise<Source> {
  const { binder, environment } = scope;
  const { span } = table;
  switch (table.kind) {
    case "table":
      return bindNamed(scope, table.database, table.name, span);
    case "tableParameter":
      if (!isIdentifierParameter(table.parameter)) {
        throw binder.error(span, "BAD_QUERY_PARAMETER", "A parameter that names a table must have the type Identifier");
      }
      return bindNamed(scope, undefined, identifierOf(binder, table.parameter).parts[0]!, span);
    case "tableFunction": {
      const { name, args } = table.call;
      if (!isPlainCall(table.call)) {
        throw binder.error(span, "SYNTAX_ERROR", `The table function ${name} takes only a list of arguments`);
      }
      const view = binder.context.catalog.view?.(undefined, name);
      if (view) return { plan: await bindView(scope, view, table.call), qualifiers: [name] };
      const values = args.map((arg) => bindArgument(scope, arg));
      return callTableFunction(binder, name, values, span);
    }
    case "file":
      return callTableFunction(binder, "file", [textConstant(table.path)], span);
    case "derivedTable":
      return { plan: await bindQuery(binder, table.query, environment) };
    case "values":
      throw binder.unsupported(span, "VALUES");
  }
}

async function bindNamed(scope: Scope, database: string | undefined, name: string, span: Span): Promise<Source> {
  const { binder, environment } = scope;
  const common = database === undefined ? findCommonTable(environment, name) : undefined;
  if (common) {
    const { query, columnNames } = common.table;
    return {
      plan: await bindQuery(binder, query, environmentOf(common, environment)),
      qualifiers: [name],
      columnNames,
    };
  }
  const fullName = database === undefined ? name : `${database}.${name}`;
  const view = binder.context.catalog.view?.(database, name);
  if (view) return { plan: await bindView(scope, view), qualifiers: [name, fullName] };
  try {
    const table = await binder.context.catalog.table(database, name);
    // The step of a system table is named after it already.
    return { ...readAll(binder, table, database === "system" ? "" : fullName), qualifiers: [name, fullName] };
  } catch (thrown) {
    const hint = suggestion(fullName, environment.commonTables.keys());
    const isNearMiss = hint !== "" && thrown instanceof MillraceError && thrown.code === "UNKNOWN_TABLE";
    throw isNearMiss ? binder.error(span, thrown.code, `Unknown table ${name}${hint}`) : binder.locate(span, thrown);
  }
}

async function callTableFunction(
  binder: Binder,
  name: string,
  args: readonly TableArgument[],
  span: Span,
): Promise<Source> {
  try {
    return readAll(binder, await binder.context.catalog.tableFunction(name, args), "");
  } catch (thrown) {
    // A fault in a file has a line of its own, which one of the query's would only be confused with.
    throw thrown instanceof MillraceError && thrown.code === "INCORRECT_DATA" ? thrown : binder.locate(span, thrown);
  }
}

/** A bare name that is not an alias, such as `CSV`, is a string. */
function bindArgument(scope: Scope, arg: Expression): TableArgument {
  if (arg.kind === "identifier" && !scope.lookUp(arg.parts)) return textConstant(arg.parts.join("."));
  const value = bindConstant(scope, arg);
  if (value) return value;
  throw scope.binder.error(arg.span, "BAD_ARGUMENTS", "An argument of a table function must be a constant");
}

function readAll(binder: Binder, table: CatalogTable, description: string): Source {
  const { header, virtualColumns = [] } = table;
  const plan = withAliasColumns(
    binder,
    table,
    readStep(table, description, positionsOf([...header, ...virtualColumns])),
  );
  return { plan, virtualCount: plan.header.length - header.length };
}
