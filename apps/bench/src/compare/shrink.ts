import { type Fragment, fragmentsOf, list, optional, render, rewritten, sql } from "./fragment.js";
import { structureOf, type Table } from "./tables.js";

const MOST_ATTEMPTS = 400;
/** Each attempt at a query that hangs takes as long as an engine is given. */
const PATIENCE_MS = 120_000;

/** A smaller query that still fails, with its rows written into it if it fails that way too. */
export async function shrink(query: Fragment, fails: (query: Fragment) => Promise<boolean>): Promise<Fragment> {
  const tried = new Set([render(query)]);
  const deadline = performance.now() + PATIENCE_MS;
  async function descend(current: Fragment): Promise<Fragment> {
    for (const candidate of smallerThan(current)) {
      if (tried.size > MOST_ATTEMPTS || performance.now() > deadline) break;
      const text = render(candidate);
      if (tried.has(text)) continue;
      tried.add(text);
      if (await fails(candidate)) return descend(candidate);
    }
    return current;
  }
  const small = await descend(query);
  const text = render(small);
  const whole = rewritten(small, (fragment) => (fragment.table ? inlined(fragment.table, text) : fragment));
  return (await fails(whole)) ? descend(whole) : small;
}

function* smallerThan(query: Fragment): Generator<Fragment> {
  for (const fragment of fragmentsOf(query)) {
    const { tie, role } = fragment;
    if (tie) yield rewritten(query, (other) => (other.tie === tie ? undefined : other));
    if (!role) continue;
    for (const inner of fragmentsOf(fragment).slice(1)) {
      const canStandIn = role === "any" ? inner.role && inner.role !== "query" : inner.role === role;
      const standIn = role === "any" ? { parts: [inner], role } : inner;
      if (canStandIn) yield rewritten(query, (other) => (other === fragment ? standIn : other));
    }
  }
}

/** The table as `values()`, with only the columns that the query mentions. */
function inlined({ columns, rows }: Table, query: string): Fragment {
  const mentioned = new Set(query.match(/\w+/g));
  const kept = columns.filter(({ name }, i) => i === 0 || mentioned.has(name));
  const texts = rows.map((row) => `, (${kept.map((column) => row[columns.indexOf(column)]).join(", ")})`);
  return sql`values('${structureOf(kept).replaceAll("'", "''")}'${halved(texts)})`;
}

/** Either half may be left out, and so on down to single rows. */
function halved(rows: readonly string[]): Fragment {
  const middle = rows.length >> 1;
  return optional(list(middle === 0 ? rows : [halved(rows.slice(0, middle)), halved(rows.slice(middle))], ""));
}
