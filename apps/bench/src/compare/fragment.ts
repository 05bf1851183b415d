// SQL text as a tree, which knows just enough of its structure to be made smaller.
import type { Random } from "./random.js";
import type { Sort } from "./sorts.js";
import type { Table } from "./tables.js";

export type Part = string | Fragment;

export interface Fragment {
  readonly parts: readonly Part[];
  readonly separator?: string;
  /** It may give way to a fragment inside it that has the same role, or for `any` to any expression. */
  readonly role?: Sort | "query";
  /** It may be left out, together with all that have the same tie. */
  readonly tie?: string | symbol;
  /** It names this table. */
  readonly table?: Table;
  /** It fixes the order of the statement's rows. */
  readonly ordersResult?: boolean;
}

export function sql(texts: TemplateStringsArray, ...holes: (Part | number)[]): Fragment {
  const parts = holes.map((hole) => (typeof hole === "number" ? String(hole) : hole));
  return { parts: texts.flatMap((text, i) => [text, parts[i] ?? ""]) };
}

export function optional(part: Part, tie: string | symbol = Symbol()): Fragment {
  return { parts: [part], tie };
}

/** A part that is there only by chance, and that may be left out. */
export function maybe(random: Random, percent: number, make: () => Part): Part {
  return random.chance(percent) ? optional(make()) : "";
}

export function list(parts: readonly Part[], separator = ", "): Fragment {
  return { parts, separator };
}

export function render(part: Part): string {
  return typeof part === "string" ? part : part.parts.map(render).join(part.separator ?? "");
}

/** Parents come before their children. */
export function fragmentsOf(part: Part): Fragment[] {
  return typeof part === "string" ? [] : [part, ...part.parts.flatMap(fragmentsOf)];
}

/** Puts what `change` gives in each fragment's place, and leaves out those for which it gives nothing. */
export function rewritten(root: Fragment, change: (fragment: Fragment) => Fragment | undefined): Fragment {
  const visit = (part: Part): Part[] => {
    if (typeof part === "string") return [part];
    const changed = change(part);
    if (changed !== part) return changed ? [changed] : [];
    return [{ ...part, parts: part.parts.flatMap(visit) }];
  };
  return { parts: visit(root) };
}
