import { hasVolatileCall } from "../plan/expressions.js";
import { atEveryStep, type Rule } from "./rule.js";

/** Tells a read which condition its rows are about to meet, so that it can skip some. The filter stays. */
export const pushFilterIntoRead: Rule = {
  name: "push-filter-into-read",
  rewrite: atEveryStep((step) => {
    if (step.kind !== "filter" || step.input.kind !== "read") return step;
    const { condition, input } = step;
    // The read may evaluate the condition too, which must then neither be noticed nor give another result.
    return hasVolatileCall([condition]) ? step : { ...step, input: { ...input, filter: condition } };
  }),
};
