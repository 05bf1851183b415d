import type { Account } from "@millrace/chunk/internal";

/** For an overload that compiles code of its own: makes that once for each account that runs it. */
export function perAccount<T, Rest extends unknown[] = []>(
  make: (account: Account, ...rest: Rest) => T,
): (account: Account, ...rest: Rest) => T {
  const made = new WeakMap<Account, T>();
  return (account, ...rest) => {
    const value = made.get(account) ?? make(account, ...rest);
    made.set(account, value);
    return value;
  };
}
