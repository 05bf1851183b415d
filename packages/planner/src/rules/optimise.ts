import type { Step } from "../plan/step.js";
import { distinctAsAggregation } from "./distinct-as-aggregation.js";
import { limitBeforeExpression } from "./limit-before-expression.js";
import { limitPartitions } from "./limit-partitions.js";
import { mergeExpressions } from "./merge-expressions.js";
import { pruneColumns } from "./prune-columns.js";
import { pushFilterIntoRead } from "./push-filter-into-read.js";
import { pushLimitDown } from "./push-limit-down.js";
import type { Rule } from "./rule.js";

/** In the order that they run. Pruning is first, so that no dead column holds another rule back. */
export const RULES: readonly Rule[] = [
  pruneColumns,
  distinctAsAggregation,
  limitBeforeExpression,
  pushLimitDown,
  mergeExpressions,
  limitPartitions,
  pushFilterIntoRead,
];

export function optimise(plan: Step, rules = RULES): Step {
  return rules.reduce((current, rule) => rule.rewrite(current), plan);
}
