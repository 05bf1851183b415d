import type { Heap } from "@millrace/chunk/internal";
import type { UserAggregate, UserFunction } from "@millrace/functions";
import type { Catalog } from "./catalog.js";

/** The settings that shape a plan. The statement's own SETTINGS clauses are already applied to them. */
export interface PlanSettings {
  /** At least 1. */
  readonly max_threads: number;
  readonly max_block_size: number;
  readonly aggregate_functions_null_for_empty?: boolean | undefined;
  readonly group_by_use_nulls?: boolean | undefined;
  readonly explain_query_plan_default: "pretty" | "legacy";
}

export interface PlanContext {
  /** The text that the statement was parsed from, for errors to quote. */
  readonly sql: string;
  readonly catalog: Catalog;
  /** Where constant expressions are evaluated. */
  readonly heap: Heap;
  /** The values of `{name:Type}` parameters. */
  readonly params: Readonly<Record<string, unknown>>;
  readonly settings: PlanSettings;
  readonly userFunctions: ReadonlyMap<string, UserFunction>;
  readonly userAggregates: ReadonlyMap<string, UserAggregate>;
}
