// What the engine needs of the planner to run commands.
import { Binder } from "./binder/binder.js";
import { bindQuery } from "./binder/query.js";
import { defineTable, defineView } from "./binder/tables/create.js";
import { bindInsert } from "./binder/tables/insert.js";
import type { PlanContext } from "./context.js";
import type { TableDefinition, ViewDefinition } from "./definition.js";
import { type PlannedQuery, planSteps } from "./plan-statement.js";
import type { CreateTable, CreateView, Insert } from "./syntax/index.js";

/** The rows that an INSERT adds, with the table's stored columns. */
export async function planInsert(insert: Insert, table: TableDefinition, context: PlanContext): Promise<PlannedQuery> {
  return planSteps(await bindInsert(new Binder(context), insert, table.columns), context);
}

/** The table's definition, and its first rows if it has a query. `model` is the table of `AS other`. */
export async function planCreateTable(
  create: CreateTable,
  model: TableDefinition | Pick<TableDefinition, "columns"> | undefined,
  context: PlanContext,
): Promise<{ definition: TableDefinition; rows: PlannedQuery | undefined }> {
  const binder = new Binder(context);
  const { query, target, columns, isEmpty } = create;
  if (query && !columns) {
    const plan = await bindQuery(binder, query);
    const definition = defineTable(binder, create, { columns: plan.header });
    return { definition, rows: isEmpty ? undefined : planSteps(plan, context) };
  }
  const definition = defineTable(binder, create, model ?? { columns: [] });
  if (!query || isEmpty) return { definition, rows: undefined };
  const insert: Insert = { kind: "insert", target, source: { kind: "select", query } };
  return { definition, rows: await planInsert(insert, definition, context) };
}

export function planCreateView(create: CreateView, context: PlanContext): Promise<ViewDefinition> {
  return defineView(new Binder(context), create);
}
