import { conjunctsOf } from "@millrace/functions/internal";
import { type FilterStep, projectionStep, type Step } from "../plan/step.js";
import { factorDisjunction } from "./disjunctions.js";
import { atEveryStep, type Rule } from "./rule.js";
import { sink, sinkOwnConditions } from "./sink-conditions.js";

/** Drops rows as early as their meaning allows. Over a cross product this also finds the conditions of the joins. */
export const pushFiltersDown: Rule = {
  name: "push-filters-down",
  rewrite: atEveryStep((step) => {
    if (step.kind === "filter") return pushed(step);
    if (step.kind !== "join") return step;
    return sinkOwnConditions({ ...step, conditions: step.conditions.flatMap(factorDisjunction) }, "ON");
  }),
};

function pushed(filter: FilterStep): Step {
  const { input, condition, kept, description } = filter;
  const sunk = sink(input, conjunctsOf(condition).flatMap(factorDisjunction), description);
  if (sunk.kind === "filter" && sunk.input === input) return filter;
  if (kept.length === input.header.length && kept.every((position, i) => position === i)) return sunk;
  return projectionStep(sunk, description, kept);
}
