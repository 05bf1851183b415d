import type { ScalarFunction } from "../definition.js";
import { jsonExtractors } from "./extraction.js";
import { TO_JSON_STRING } from "./printing.js";
import { jsonQueries } from "./queries.js";
import { simpleJsonFunctions } from "./simple.js";

export function jsonFunctions(): ScalarFunction[] {
  return [...jsonExtractors(), ...jsonQueries(), ...simpleJsonFunctions(), TO_JSON_STRING];
}
