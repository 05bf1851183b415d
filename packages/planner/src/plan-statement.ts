import { type Header, toHeader, typeName } from "@millrace/chunk";
import { toByteString } from "@millrace/chunk/internal";
import type { Pipe } from "@millrace/graph";
import { rowsPipe } from "@millrace/processors";
import { Binder } from "./binder/binder.js";
import { bindQuery } from "./binder/query.js";
import { describedColumns } from "./binder/tables/describe.js";
import { bindShow } from "./binder/tables/show.js";
import type { PlanContext } from "./context.js";
import { checkExplainOptions, explain } from "./explain/explain.js";
import { buildPipe } from "./pipeline/build.js";
import { isSmall } from "./plan/cost.js";
import type { Step } from "./plan/step.js";
import { enabledRules, optimise } from "./rules/optimise.js";
import type { DescribeStatement, ExplainStatement, QueryStatement, ShowStatement, Statement } from "./syntax/index.js";

export interface PlannedQuery {
  readonly pipe: Pipe;
  /** The pipe has several streams, whose chunks carry their places. `mergeInOrder` puts the rows in order. */
  readonly isSequenced: boolean;
  /** Its cost is small and bounded, and it runs no user's code. */
  readonly isSmall: boolean;
}

const EXPLAIN_HEADER = toHeader({ explain: "String" });
const DESCRIBE_HEADER = toHeader({
  name: "String",
  type: "String",
  default_type: "String",
  default_expression: "String",
  comment: "String",
  codec_expression: "String",
  ttl_expression: "String",
});

type RowsStatement = QueryStatement | ExplainStatement | DescribeStatement | ShowStatement;

export function givesRows(statement: Statement): statement is RowsStatement {
  return statement.kind !== "set" && statement.kind !== "command";
}

/**
 * Turns a statement into the processors that give its rows. FORMAT, INTO OUTFILE and SETTINGS are left to the caller.
 *
 * @example
 * const statement = parseStatement(sql);
 * if (statement.kind === "query") console.log((await planStatement(statement, context)).pipe.header);
 */
export async function planStatement(statement: RowsStatement, context: PlanContext): Promise<PlannedQuery> {
  const binder = new Binder(context);
  switch (statement.kind) {
    case "query":
      return planSteps(await bindQuery(binder, statement.query), context);
    case "explain": {
      checkExplainOptions(context.sql, statement);
      const plan = optimise(await bindQuery(binder, statement.query), enabledRules(context.settings));
      const rows = explain(plan, statement.subject, context.settings).map((line) => [line]);
      return textResult(EXPLAIN_HEADER, rows);
    }
    case "show":
      return planSteps(await bindShow(binder, statement), context);
    case "describe": {
      const rows = (await describedColumns(binder, statement.table)).map((column) => [
        ...[column.name, typeName(column.type), column.default?.kind ?? "", column.default?.sql ?? ""],
        ...[column.comment ?? "", column.codec ?? ""],
      ]);
      return textResult(DESCRIBE_HEADER, rows);
    }
  }
}

export function planSteps(bound: Step, context: PlanContext): PlannedQuery {
  const plan = optimise(bound, enabledRules(context.settings));
  const { pipe, order } = buildPipe(plan, context.settings);
  return { pipe, isSequenced: order === "sequenced", isSmall: isSmall(plan) };
}

/** A row may leave out empty cells at its end. */
function textResult(header: Header, rows: readonly (readonly string[])[]): PlannedQuery {
  const cells = rows.map((row) => header.map((_, position) => toByteString(row[position] ?? "")));
  return { pipe: rowsPipe(header, cells), isSequenced: false, isSmall: true };
}
