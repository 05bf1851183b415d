import fc from "fast-check";

/** Strings of few letters, so that they often match each other, on both sides of the lengths where kernels change path. */
export function texts(letters: readonly string[], maxLength = 50): fc.Arbitrary<string> {
  const unit = fc.constantFrom(...letters);
  return fc.oneof(fc.string({ unit, maxLength: 3 }), fc.string({ unit, maxLength, size: "max" }));
}

/** Enough rows to share one compiled loop. */
export function rowsLike<T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }): fc.Arbitrary<T[]> {
  return fc.array(fc.record<T>(model), { minLength: 1, maxLength: 60, size: "max" });
}
