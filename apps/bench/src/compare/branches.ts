// Millrace computes a branch of `ifNull`, `coalesce` or `CASE x` only for the rows that take it, and ClickHouse for all.
import { type Fragment, fragmentsOf, render } from "./fragment.js";

/** For each such branch, a query that computes it for every row of the query's first table. */
export function eagerQueries(query: Fragment): string[] {
  const fragments = fragmentsOf(query);
  const table = fragments.find(({ table }) => table)?.table;
  return table ? fragments.flatMap(branchesOf).map((branch) => `SELECT ${render(branch)} FROM ${table.name}`) : [];
}

function branchesOf({ parts }: Fragment): Fragment[] {
  const ownText = parts.filter((part) => typeof part === "string").join("");
  if (!/^(ifNull\(|coalesce\(|CASE (?!WHEN))/.test(ownText)) return [];
  const firstEnd = parts.findIndex((part) => typeof part === "string" && /^(,| WHEN)/.test(part));
  return firstEnd < 0 ? [] : parts.slice(firstEnd).filter((part) => typeof part !== "string");
}
