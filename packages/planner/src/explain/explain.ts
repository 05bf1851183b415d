import type { PlanSettings } from "../context.js";
import { buildPipe } from "../pipeline/build.js";
import type { Step } from "../plan/step.js";
import { type ExplainStatement, errorAt } from "../syntax/index.js";
import { pipelineLines } from "./pipeline-text.js";
import { legacyLines, prettyLines } from "./plan-text.js";

const CLICKHOUSE_OPTIONS: Readonly<Record<ExplainStatement["subject"], readonly string[]>> = {
  plan: "actions compact description distributed header json optimize pretty projections sorting".split(" "),
  pipeline: ["compact", "distributed", "graph", "header"],
};

export function checkExplainOptions(sql: string, { subject, options }: ExplainStatement): void {
  // A plan always shows what its reads skip.
  const option = options.find(({ name }) => subject !== "plan" || name !== "indexes");
  if (!option) return;
  throw CLICKHOUSE_OPTIONS[subject].includes(option.name)
    ? errorAt(sql, option.span, "NOT_IMPLEMENTED", `The EXPLAIN option ${option.name} is not supported`)
    : errorAt(sql, option.span, "UNKNOWN_SETTING", `Unknown EXPLAIN option ${option.name}`);
}

export function explain(plan: Step, subject: ExplainStatement["subject"], settings: PlanSettings): string[] {
  if (subject === "pipeline") return pipelineLines(plan, buildPipe(plan, settings));
  return settings.explain_query_plan_default === "legacy" ? legacyLines(plan) : prettyLines(plan, settings);
}
