import type { ScalarFunction } from "../definition.js";
import { accessFunctions } from "./access.js";
import { arrayJoinFunction } from "./array-join.js";
import { arrayReduceFunction } from "./array-reduce.js";
import { constructorFunctions } from "./constructors.js";
import { distinctFunctions } from "./distinct.js";
import { filteringFunctions } from "./filtering.js";
import { lambdaFunctions } from "./lambdas.js";
import { mapFunctions } from "./maps.js";
import { printingFunctions } from "./printing.js";
import { reductionFunctions } from "./reductions.js";
import { reshapingFunctions } from "./reshaping.js";
import { searchingFunctions } from "./searching.js";
import { sortingFunctions } from "./sorting.js";
import { tupleFunctions } from "./tuples.js";
import { vectorFunctions } from "./vectors.js";

export function nestedFunctions(): ScalarFunction[] {
  return [
    ...constructorFunctions(),
    arrayJoinFunction(),
    ...accessFunctions(),
    ...lambdaFunctions(),
    ...searchingFunctions(),
    ...reshapingFunctions(),
    ...filteringFunctions(),
    ...sortingFunctions(),
    ...distinctFunctions(),
    ...reductionFunctions(),
    arrayReduceFunction(),
    ...printingFunctions(),
    ...mapFunctions(),
    ...tupleFunctions(),
    ...vectorFunctions(),
  ];
}
