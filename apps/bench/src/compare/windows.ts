import { AGGREGATE_RECIPES, FRAME_RECIPES, NUMBERING_RECIPES, RANKING_RECIPES } from "./aggregate-recipes.js";
import { expression, fromRecipes, type Scope } from "./expressions.js";
import { type Fragment, list, optional, type Part, sql } from "./fragment.js";
import type { Random } from "./random.js";
import type { PlainSort } from "./sorts.js";

export function direction(random: Random): string {
  return random.pick(["", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS FIRST"]);
}

/** Whatever depends on the order of peers is ordered by `id` last, and so needs one. */
export function windowCall(scope: Scope, sort: PlainSort, hasId: boolean): Fragment | undefined {
  const { random } = scope;
  const key = (): Fragment => expression(scope, "key", random.pick([0, 0, 1]));
  const keys = (least: number): Part[] => random.several(least, 2, () => optional(sql`${key()}${direction(random)}`));
  const partition = random.chance(70)
    ? optional(sql`PARTITION BY ${list(random.several(1, random.pick([1, 1, 2]), () => optional(key())))} `)
    : "";
  const tying = (): Fragment => sql`ORDER BY ${list(keys(1))}`;
  const strict = (): Fragment => sql`ORDER BY ${list([...keys(0), "id"])}`;
  const byValue = sql`ORDER BY toInt32(ifNull(${expression(scope, "small", 0)}, 0))${random.pick(["", " DESC"])}`;
  const choices = [
    { recipes: AGGREGATE_RECIPES, order: random.chance(50) ? "" : tying() },
    { recipes: AGGREGATE_RECIPES, order: sql`${byValue} ${frame(random, "RANGE")}` },
    { recipes: RANKING_RECIPES, order: tying() },
  ];
  if (hasId) {
    choices.push(
      { recipes: NUMBERING_RECIPES, order: strict() },
      ...[AGGREGATE_RECIPES, FRAME_RECIPES].map((recipes) => ({
        recipes,
        order: sql`${strict()} ${frame(random, "ROWS")}`,
      })),
    );
  }
  for (const { recipes, order } of random.shuffled(choices)) {
    const call = fromRecipes(scope, recipes, sort, random.below(2), sql` OVER (${partition}${order})`);
    if (call) return call;
  }
  return undefined;
}

const BOUNDS = [
  "UNBOUNDED PRECEDING",
  "9 PRECEDING",
  "2 PRECEDING",
  "1 PRECEDING",
  "CURRENT ROW",
  "1 FOLLOWING",
  "3 FOLLOWING",
  "UNBOUNDED FOLLOWING",
];

function frame(random: Random, unit: string): Fragment {
  const start = random.below(BOUNDS.length - 1);
  const end = random.between(Math.max(start, 1), BOUNDS.length - 1);
  return optional(`${unit} BETWEEN ${BOUNDS[start]} AND ${BOUNDS[end]}`);
}
