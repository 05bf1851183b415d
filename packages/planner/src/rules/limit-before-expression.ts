import { hasVolatileCall } from "../plan/expressions.js";
import { limitStep, type Step } from "../plan/step.js";
import { atEveryStep, type Rule } from "./rule.js";

/** Computes columns only for the rows that a LIMIT keeps. */
export const limitBeforeExpression: Rule = { name: "limit-before-expression", rewrite: atEveryStep(sink) };

function sink(step: Step): Step {
  // An OFFSET alone keeps most rows, and what follows it has only one stream.
  if (step.kind !== "limit" || step.limit === undefined || step.tiesKeys) return step;
  const { input } = step;
  if (input.kind !== "expression") return step;
  // A volatile function may count the rows that the offset skips.
  if (step.offset > 0n && hasVolatileCall(input.columns.map(({ expr }) => expr))) return step;
  return { ...input, input: sink(limitStep(input.input, step)) };
}
