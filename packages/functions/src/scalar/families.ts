import { ARITHMETIC_FUNCTIONS } from "./arithmetic.js";
import { BIT_FUNCTIONS } from "./bits.js";
import { CHECK_FUNCTIONS } from "./checks.js";
import { CLOCK_FUNCTIONS } from "./clock.js";
import { COMPARISON_FUNCTIONS } from "./comparison.js";
import { CONDITIONAL_FUNCTIONS } from "./conditional.js";
import { CONVERSION_FUNCTIONS } from "./conversion.js";
import { DATE_ARITHMETIC_FUNCTIONS } from "./date-arithmetic.js";
import { DATE_FORMATTING_FUNCTIONS } from "./date-formatting.js";
import { DATE_MAKING_FUNCTIONS } from "./date-making.js";
import { DATE_PARSING_FUNCTIONS } from "./date-parsing.js";
import { DATE_PART_FUNCTIONS } from "./date-parts.js";
import { DATE_ROUNDING_FUNCTIONS } from "./date-rounding.js";
import { decimalConversions } from "./decimal/casts.js";
import { DECIMAL_FUNCTIONS } from "./decimal/digits.js";
import { decimalExtension } from "./decimal/operators.js";
import type { ScalarFunction } from "./definition.js";
import { DIVISION_FUNCTIONS } from "./division.js";
import { ENCODING_FUNCTIONS } from "./encoding.js";
import { extended } from "./extension.js";
import { hashFunctions } from "./hashes.js";
import { jsonFunctions } from "./json/family.js";
import { EXTRACT_KEY_VALUE_PAIRS } from "./key-value-pairs.js";
import { LIKE_FUNCTIONS } from "./like.js";
import { LOGICAL_FUNCTIONS } from "./logical.js";
import { lookupFunctions } from "./lookups.js";
import { MATH_FUNCTIONS } from "./math.js";
import { MEMBERSHIP_FUNCTIONS } from "./membership.js";
import { MULTI_SEARCH_FUNCTIONS } from "./multi-search.js";
import { nestedFunctions } from "./nested/family.js";
import { nestedExtension } from "./nested/operators.js";
import { NULL_FUNCTIONS } from "./nulls.js";
import { RANDOM_FUNCTIONS } from "./random.js";
import { READABLE_FUNCTIONS } from "./readable.js";
import { REGEXP_ARRAY_FUNCTIONS } from "./regexp-arrays.js";
import { REGEXP_FUNCTIONS } from "./regexps.js";
import { REINTERPRET_FUNCTIONS } from "./reinterpret.js";
import { ROUNDING_FUNCTIONS } from "./rounding.js";
import { spelledExtensions } from "./spelled/extensions.js";
import { spelledFunctions } from "./spelled/functions.js";
import { STRING_ANALYSIS_FUNCTIONS } from "./string-analysis.js";
import { STRING_EDITING_FUNCTIONS } from "./string-editing.js";
import { STRING_SEARCH_FUNCTIONS } from "./string-search.js";
import { STRING_SPLITTING_FUNCTIONS } from "./string-splitting.js";
import { STRING_FUNCTIONS } from "./strings.js";
import { TIME_ZONE_FUNCTIONS } from "./time-zones.js";
import { URL_FUNCTIONS } from "./urls.js";

/** Families build expressions out of each other's functions, so this is a function: it is called after all have loaded. */
export function scalarFunctions(): ScalarFunction[] {
  const extensions = [decimalExtension(), nestedExtension(), ...spelledExtensions()];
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
    ...STRING_FUNCTIONS,
    ...STRING_SEARCH_FUNCTIONS,
    ...LIKE_FUNCTIONS,
    ...CLOCK_FUNCTIONS,
    ...TIME_ZONE_FUNCTIONS,
    ...DATE_PART_FUNCTIONS,
    ...DATE_ROUNDING_FUNCTIONS,
    ...DATE_ARITHMETIC_FUNCTIONS,
    ...REGEXP_FUNCTIONS,
    ...REGEXP_ARRAY_FUNCTIONS,
    ...STRING_SPLITTING_FUNCTIONS,
    ...MULTI_SEARCH_FUNCTIONS,
    EXTRACT_KEY_VALUE_PAIRS,
    ...jsonFunctions(),
    ...STRING_EDITING_FUNCTIONS,
    ...STRING_ANALYSIS_FUNCTIONS,
    ...ENCODING_FUNCTIONS,
    ...URL_FUNCTIONS,
    ...DATE_FORMATTING_FUNCTIONS,
    ...DATE_PARSING_FUNCTIONS,
    ...DATE_MAKING_FUNCTIONS,
    ...BIT_FUNCTIONS,
    ...CHECK_FUNCTIONS,
    ...MATH_FUNCTIONS,
    ...hashFunctions(),
    ...READABLE_FUNCTIONS,
    ...lookupFunctions(),
    ...RANDOM_FUNCTIONS,
    ...REINTERPRET_FUNCTIONS,
    ...decimalConversions(),
    ...DECIMAL_FUNCTIONS,
    ...spelledFunctions(),
    ...nestedFunctions(),
  ].map((definition) => extensions.reduce(extended, definition));
}
