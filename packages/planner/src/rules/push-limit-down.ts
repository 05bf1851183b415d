import type { Step } from "../plan/step.js";
import { mapInputs } from "../plan/tree.js";
import { atEveryStep, type Rule } from "./rule.js";

/** Tells the sort or the read under a LIMIT how many of its rows will be used. */
export const pushLimitDown: Rule = {
  name: "push-limit-down",
  rewrite: atEveryStep((step) => {
    // LIMIT 0 asks its input for nothing in any case.
    if (step.kind !== "limit" || !step.limit || step.tiesKeys) return step;
    const rows = Number(step.limit + step.offset);
    return Number.isSafeInteger(rows) ? mapInputs(step, (input) => bounded(input, rows)) : step;
  }),
};

function bounded(step: Step, rows: number): Step {
  switch (step.kind) {
    case "read":
    case "sorting":
      return { ...step, limit: Math.min(rows, step.limit ?? rows) };
    case "creatingSets":
      return { ...step, input: bounded(step.input, rows) };
    case "union":
    case "expression":
      return mapInputs(step, (input) => bounded(input, rows));
    case "limit": {
      const needed = rows + Number(step.offset);
      return Number.isSafeInteger(needed) ? mapInputs(step, (input) => bounded(input, needed)) : step;
    }
    case "join":
    case "recursive":
    case "filter":
    case "arrayJoin":
    case "aggregating":
    case "limitBy":
    case "filling":
    case "window":
      return step;
  }
}
