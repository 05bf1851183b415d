import { ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { COMPARISON_FUNCTIONS } from "./comparison.js";
import { CONDITIONAL_FUNCTIONS } from "./conditional.js";
import { CONVERSION_FUNCTIONS } from "./conversion.js";
import type { ScalarFunction } from "./definition.js";
import { DIVISION_FUNCTIONS } from "./division.js";
import { LOGICAL_FUNCTIONS } from "./logical.js";
import { MEMBERSHIP_FUNCTIONS } from "./membership.js";
import { NULL_FUNCTIONS } from "./nulls.js";
import { ROUNDING_FUNCTIONS } from "./rounding.js";

/** Families build expressions out of each other's functions, so this is a function: it is called after all have loaded. */
export function scalarFunctions(): ScalarFunction[] {
  return [
    // One family a line.
    ...LOGICAL_FUNCTIONS,
    ...ARITHMETIC_FUNCTIONS,
    ...DIVISION_FUNCTIONS,
    ...COMPARISON_FUNCTIONS,
    ...CONDITIONAL_FUNCTIONS,
    ...CONVERSION_FUNCTIONS,
    ...MEMBERSHIP_FUNCTIONS,
    ...NULL_FUNCTIONS,
    ...ROUNDING_FUNCTIONS,
  ];
}
