// Random values of each numeric type, with its extremes among them.
import { parseType } from "@millrace/chunk";
import { integerRange } from "@millrace/chunk/internal";
import fc from "fast-check";

export const INTEGER_TYPES = ["UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64"];

export function pairsOf(types: readonly string[]): [string, string][] {
  return types.flatMap((a) => types.map((b): [string, string] => [a, b]));
}

export function integersOf(type: string): fc.Arbitrary<bigint> {
  const [min, max] = integerRange(parseType(type));
  const edges = [min, min + 1n, -1n, 0n, 1n, 2n ** 53n + 1n, max - 1n, max].filter(
    (edge) => edge >= min && edge <= max,
  );
  return fc.oneof(fc.constantFrom(...edges), fc.bigInt({ min, max }));
}

/** Checks a property of a table with a column `a` and a column `b`. */
export function forRows<A, B>(a: fc.Arbitrary<A>, b: fc.Arbitrary<B>, check: (rows: { a: A; b: B }[]) => void): void {
  fc.assert(
    fc.property(
      fc.array(fc.record({ a, b }, { noNullPrototype: true }), { minLength: 1, maxLength: 100, size: "max" }),
      check,
    ),
    { numRuns: 4 },
  );
}
