import { aggregatingStep, columnsOf, type LimitByStep, type Step } from "../plan/step.js";
import { inputsOf, mapInputs } from "../plan/tree.js";
import type { Rule } from "./rule.js";

/** Runs a DISTINCT as a GROUP BY, which is parallel throughout, unless it must keep an order or may end early. */
export const distinctAsAggregation: Rule = { name: "distinct-as-aggregation", rewrite: (plan) => visit(plan, false) };

function visit(step: Step, mayEndEarly: boolean): Step {
  if (step.kind === "limitBy" && !mayEndEarly && isWholeRowDistinct(step) && !isSorted(step)) {
    const keys = columnsOf(step);
    return { ...aggregatingStep(visit(step.input, false), keys, []), description: "DISTINCT", isDistinct: true };
  }
  const readsAll = step.kind === "sorting" || step.kind === "aggregating";
  const isLimit = step.kind === "limit" && step.limit !== undefined;
  return mapInputs(step, (input) => visit(input, isLimit || (mayEndEarly && !readsAll)));
}

function isWholeRowDistinct({ keys, limit, offset, header }: LimitByStep): boolean {
  return limit === 1n && offset === 0n && new Set(keys).size === header.length;
}

function isSorted(step: Step): boolean {
  return step.kind === "sorting" || (step.kind !== "aggregating" && inputsOf(step).some(isSorted));
}
