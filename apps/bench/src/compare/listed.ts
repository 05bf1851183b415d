// The differences that docs/differences.md lists and that the generator cannot steer clear of.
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

const failsWith = (outcome: Outcome, ...codes: (string | undefined)[]): boolean =>
  "message" in outcome && codes.includes(outcome.code);

export const LISTED: readonly Listed[] = [
  {
    name: "ClickHouse refuses or breaks",
    explains: ({ ours, theirs }) => "rows" in ours && failsWith(theirs, undefined, "LOGICAL_ERROR", "NOT_IMPLEMENTED"),
  },
];
