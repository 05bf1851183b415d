import type { Table } from "../../catalog.js";
import type { Step } from "../../plan/step.js";
import type { Select, Span } from "../../syntax/index.js";
import { Binder } from "../binder.js";
import { bindQuery } from "../query.js";
import { forwarding } from "./stored.js";

/** No statement can spell it. */
const GIVEN_TABLE = "";

/** Binds `SELECT items FROM table AS alias WHERE where LIMIT limit`, for a table that is in no catalogue. */
export function selectFrom(
  { context }: Binder,
  table: Table,
  {
    alias,
    ...clauses
  }: Pick<Select, "items" | "where" | "limit"> & { readonly alias?: string; readonly distinct?: boolean },
  span: Span,
): Promise<Step> {
  const catalog = {
    ...forwarding(context.catalog),
    table: async (database: string | undefined, name: string) =>
      name === GIVEN_TABLE ? table : context.catalog.table(database, name),
  };
  return bindQuery(new Binder({ ...context, catalog }), {
    ...{
      kind: "select",
      with: [],
      recursive: false,
      distinct: false,
      withTotals: false,
      windows: [],
      settings: [],
      span,
    },
    from: { kind: "table", name: GIVEN_TABLE, alias, final: false, span },
    ...clauses,
  });
}
