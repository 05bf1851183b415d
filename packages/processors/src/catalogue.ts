import type { RegisteredClass } from "@millrace/graph/internal";
import { SquashingTransform } from "./buffering/squashing-transform.js";
import { ExpressionTransform } from "./expressions/expression-transform.js";
import { FilterTransform } from "./expressions/filter-transform.js";
import { Limit } from "./limiting/limit.js";
import { LimitsCheckingTransform } from "./limiting/limits-checking-transform.js";
import { Numbers } from "./sources/numbers.js";
import { SourceFromRows } from "./sources/source-from-rows.js";

/** Every processor of this package, for an executor to register. */
export const RELATIONAL_PROCESSORS: readonly RegisteredClass[] = [
  ExpressionTransform,
  FilterTransform,
  SquashingTransform,
  Limit,
  LimitsCheckingTransform,
  Numbers,
  SourceFromRows,
];
