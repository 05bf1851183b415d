import type { Fragment, Part } from "./fragment.js";
import type { Random } from "./random.js";
import type { Recipe } from "./recipe.js";
import { SCALAR_RECIPES } from "./scalar-recipes.js";
import { choosePlain, ELEMENTS, fits, isAmong, isSort, literal, type PlainSort, type Sort } from "./sorts.js";

export interface Column {
  readonly name: string;
  readonly sort: PlainSort;
}

/** What an expression may be made of. */
export interface Scope {
  readonly random: Random;
  /** A column, an aggregate, a subquery or the like, if there is one of this sort. */
  leaf(sort: PlainSort): Part | undefined;
  /** Whether functions that fail on some values are allowed. Under a filter, the plan decides which rows they meet. */
  readonly mayFail?: boolean;
}

export function scopeOf(random: Random, columns: readonly Column[]): Scope {
  return { random, leaf: (sort) => pickColumn(random, columns, sort)?.name };
}

export function pickColumn(random: Random, columns: readonly Column[], wanted: PlainSort): Column | undefined {
  const exact = columns.filter(({ sort }) => sort === wanted);
  return random.pick(exact.length > 0 && random.chance(60) ? exact : columns.filter(({ sort }) => fits(sort, wanted)));
}

/** A scope that takes a share of its leaves from `leaf`. */
export function extended(scope: Scope, percent: number, leaf: Scope["leaf"]): Scope {
  return { ...scope, leaf: (sort) => (scope.random.chance(percent) ? leaf(sort) : undefined) ?? scope.leaf(sort) };
}

export function expression(scope: Scope, wanted: Sort, depth: number): Fragment {
  const { random } = scope;
  const sort = choosePlain(random, wanted);
  const made = depth > 0 ? fromRecipes(scope, SCALAR_RECIPES, sort, depth - 1) : undefined;
  return { parts: [made ?? scope.leaf(sort) ?? literal(random, sort)], role: sort };
}

/** Follows one of the recipes that give this sort, if any does. */
export function fromRecipes(
  scope: Scope,
  recipes: readonly Recipe[],
  sort: PlainSort,
  depth: number,
  over: Part = "",
): Fragment | undefined {
  const { random } = scope;
  const variables = variablesFor(random, sort);
  const resolve = (name: string): Sort => {
    const resolved = name.replace(/[TKEF]\b/, (variable) => variables[variable]!);
    if (!isSort(resolved)) throw new Error(`A recipe names the unknown sort ${name}`);
    return resolved;
  };
  const usable = recipes.filter(({ result, mayFail }) => resolve(result) === sort && (scope.mayFail || !mayFail));
  if (usable.length === 0) return undefined;

  const fill = (hole: string): Part => {
    if (hole.includes("|")) return random.pick(hole.split("|"));
    if (hole === "OVER") return over;
    if (hole.startsWith("=")) return literal(random, choosePlain(random, resolve(hole.slice(1))));
    const [name, ...declarations] = hole.split(" ");
    const parameters = declarations.map((declaration) => {
      const [name, sort] = declaration.split("=");
      return { name: name!, sort: choosePlain(random, resolve(sort!)) };
    });
    if (parameters.length > 0) return expression(lambdaScope(scope, parameters), resolve(name!), 1);
    if (depth === 0 && random.chance(12)) return fill(`=${name}`);
    return expression(scope, resolve(name!), random.between(0, depth));
  };
  return {
    parts: random
      .pick(usable)
      .text.split(/\{(.*?)\}/)
      .map((piece, i) => (i % 2 === 1 ? fill(piece) : piece)),
  };
}

/** Each variable of the recipes is the wanted sort if it can be, so that general recipes serve. */
function variablesFor(random: Random, wanted: PlainSort): Readonly<Record<string, PlainSort>> {
  const orOther = (union: Sort): PlainSort =>
    isAmong(wanted, union) && random.chance(70) ? wanted : choosePlain(random, union);
  const element = ELEMENTS.find((sort) => wanted === `[${sort}]` || (wanted === sort && random.chance(70)));
  return { T: orOther("scalar"), K: orOther("key"), E: element ?? random.pick(ELEMENTS), F: random.pick(ELEMENTS) };
}

/** An outer lambda's parameters are hidden by an inner one's, which have the same names. */
function lambdaScope(scope: Scope, parameters: readonly Column[]): Scope {
  const outer = (sort: PlainSort): Part | undefined => {
    const leaf = scope.leaf(sort);
    return parameters.some(({ name }) => name === leaf) ? undefined : leaf;
  };
  return extended({ ...scope, leaf: outer }, 80, scopeOf(scope.random, parameters).leaf);
}
