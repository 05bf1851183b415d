export type { Catalog, Directory, ReadRequest, Table, TableArgument } from "./catalog.js";
export type { PlanContext, PlanSettings } from "./context.js";
export { givesRows, type PlannedQuery, planStatement } from "./plan-statement.js";
export { RULES } from "./rules/optimise.js";
export type {
  DescribeStatement,
  ExplainStatement,
  Outfile,
  Query,
  QueryStatement,
  SetStatement,
  Setting,
  Span,
  Statement,
} from "./syntax/index.js";
export { errorAt, parseScript, parseStatement, textOf } from "./syntax/index.js";
export { parseStructure } from "./syntax/structure.js";
export * from "./tables.js";
