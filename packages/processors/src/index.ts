export { concat, copy, delayedPorts, fork, resize, strictResize } from "@millrace/graph";
export { addSquashing, type SquashingOptions } from "./buffering/squashing-transform.js";
export { RELATIONAL_PROCESSORS } from "./catalogue.js";
export { addExpression, type NamedExpr } from "./expressions/expression-transform.js";
export { addFilter } from "./expressions/filter-transform.js";
export { addLimit, type LimitOptions } from "./limiting/limit.js";
export { addResultLimits, type ResultLimits } from "./limiting/limits-checking-transform.js";
export { type NumbersOptions, numbersPipe } from "./sources/numbers.js";
export { rowsPipe } from "./sources/source-from-rows.js";
