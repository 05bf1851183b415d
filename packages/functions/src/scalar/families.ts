import type { ScalarFunction } from "./definition.js";
import { LOGICAL_FUNCTIONS } from "./logical.js";

/** Families build expressions out of each other's functions, so this is a function: it is called after all have loaded. */
export function scalarFunctions(): ScalarFunction[] {
  return [
    // One family a line.
    ...LOGICAL_FUNCTIONS,
  ];
}
