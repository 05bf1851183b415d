import type { Account } from "@millrace/chunk/internal";

/** For an overload that compiles code of its own: makes that once for each account that runs it. */
export function perAccount<T>(make: (account: Account) => T): (account: Account) => T {
  const made = new WeakMap<Account, T>();
  return (account) => {
    const value = made.get(account) ?? make(account);
    made.set(account, value);
    return value;
  };
}
