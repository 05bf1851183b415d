// The differences that docs/differences.md lists and that the generator does not steer clear of.
import type { Outcome } from "./contender.js";

interface Evidence {
  readonly query: string;
  readonly ours: Outcome;
  readonly theirs: Outcome;
}

interface Listed {
  readonly name: string;
  explains(evidence: Evidence): boolean;
}

/** Millrace answers where ClickHouse gives an error that matches `CODE: message`, in a query that has `construct`. */
function onlyTheyFail(name: string, error: RegExp, construct = /./): Listed {
  return {
    name: `ClickHouse fails: ${name}`,
    explains: ({ query, ours, theirs }) =>
      "rows" in ours &&
      "message" in theirs &&
      error.test(`${theirs.code ?? "CRASH"}: ${theirs.message}`) &&
      construct.test(query),
  };
}

export const LISTED: readonly Listed[] = [
  onlyTheyFail("a fault of its own", /^(CRASH|LOGICAL_ERROR):/),
  onlyTheyFail("it loses a column", /^NOT_FOUND_COLUMN_IN_BLOCK:/),
  onlyTheyFail("not implemented", /^NOT_IMPLEMENTED:/),
  onlyTheyFail("comparing a Decimal overflows", /^DECIMAL_OVERFLOW: Can't compare/),
  onlyTheyFail(
    "an item of IN does not fit",
    /^ARGUMENT_OUT_OF_BOUND: Number is too big|^TYPE_MISMATCH: Type mismatch in IN/,
    / IN /,
  ),
  onlyTheyFail("gcd or lcm of NULL", /^ILLEGAL_DIVISION:/, /(gcd|lcm)\(/),
];
