import { aggregateIndex } from "./aggregate/names.js";
import { scalarFamilies } from "./scalar/families.js";
import type { Signature } from "./signature.js";
import { windowFunctions } from "./window/window-call.js";

export interface ListedFunction extends Pick<Signature, "name" | "aliases" | "anyCase" | "arity"> {
  readonly family: string;
  /** As in ClickHouse, a window function counts as one. */
  readonly isAggregate: boolean;
  readonly takesLambda: boolean;
}

/** These need more than their arguments' values, so the planner binds them itself. */
const BOUND_BY_PLANNER: readonly Signature[] = [
  { name: "currentDatabase", aliases: ["current_database", "DATABASE", "SCHEMA"], anyCase: true, arity: 0 },
  { name: "exists", anyCase: true, arity: 1 },
  { name: "grouping", anyCase: true, arity: [1, Number.POSITIVE_INFINITY] },
  { name: "untuple", arity: 1 },
];

/** Every built-in function that SQL can name, without the combinators of aggregates. */
export function listFunctions(): ListedFunction[] {
  const list = (family: string, members: readonly Signature[], isAggregate = false): ListedFunction[] =>
    members.map((member) => ({ ...member, family, isAggregate, takesLambda: "lambdaParameters" in member }));
  return [
    ...Object.entries(scalarFamilies()).flatMap(([family, members]) => list(family, members)),
    ...list("Other", BOUND_BY_PLANNER),
    ...list("Aggregates", aggregateIndex().all, true),
    ...list("Windows", windowFunctions(), true),
  ];
}
