import { testAnswers } from "../../../../test-support/answers.js";

// Functions that are rewritten as others, and NULL in an argument that the others do not need.
testAnswers(`
  concatWithSeparator(materialize(nullIf('a', 'a')), 'b') → Nullable(String) NULL
  concatWithSeparator(toNullable(','), 'b') → Nullable(String) b
  format('{0}', 'a', materialize(nullIf('a', 'a'))) → Nullable(String) NULL
  format('{0}', 'a', materialize(toNullable('b'))) → Nullable(String) a
  round(toDecimal32(1.25, 2), toNullable(5)) → Nullable(Decimal(9, 2)) 1.25
  toDate(0, toNullable('UTC')) → Nullable(Date) 1970-01-01
  intDivOrZero(materialize(CAST(NULL AS Nullable(Decimal(9, 2)))), 0) → Nullable(Int32) NULL
`);
