import { hasVolatileCall, operandsOf } from "./expressions.js";
import type { Step } from "./step.js";
import { stepsOf } from "./tree.js";

const SMALL_TABLE_ROWS = 4096;

/** Whether the plan is sure to end soon. A volatile call may take any time: users' functions are among them. */
export function isSmall(plan: Step): boolean {
  return stepsOf(plan).every(addsLittleWork);
}

function addsLittleWork(step: Step): boolean {
  switch (step.kind) {
    case "read":
      return step.table.maxRows !== undefined && step.table.maxRows <= SMALL_TABLE_ROWS;
    case "expression":
      return !hasVolatileCall(step.columns.map(({ expr }) => expr));
    case "filter":
      return !hasVolatileCall([step.condition]);
    case "aggregating":
      return (
        !hasVolatileCall(step.keys.map(({ expr }) => expr)) &&
        step.aggregates.every(({ call }) => !call.user && !hasVolatileCall(operandsOf(call)))
      );
    case "sorting":
    case "limit":
      return true;
  }
}
