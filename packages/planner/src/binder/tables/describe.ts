import type { ColumnDefinition } from "../../definition.js";
import type { Table } from "../../syntax/index.js";
import type { Binder } from "../binder.js";
import { bindTable } from "../table.js";

/** A stored table's columns as they were declared, or else those that `*` stands for. */
export async function describedColumns(binder: Binder, table: Table): Promise<readonly ColumnDefinition[]> {
  const { catalog } = binder.context;
  const view = table.kind === "table" && catalog.view?.(table.database, table.name);
  if (view) return view.columns;
  const { header, columns } = await bindTable(binder, table);
  const declared = table.kind === "table" && (await catalog.table(table.database, table.name)).columns;
  return declared || header.slice(0, columns.length);
}
