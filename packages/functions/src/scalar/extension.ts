import type { DataType } from "@millrace/chunk";
import type { Expr } from "../expression/expr.js";
import type { Overload, ScalarFunction } from "./definition.js";

/** What functions of other families do with one kind of type that they were not written for. */
export interface Extension {
  takes(type: DataType): boolean;
  /** The functions whose own code serves. */
  readonly unchanged: readonly string[];
  /** By name, the `bind` for calls with such an argument. */
  readonly binders: Readonly<Record<string, (args: readonly Expr[]) => Overload | Expr>>;
}

export function extended(definition: ScalarFunction, { takes, unchanged, binders }: Extension): ScalarFunction {
  const binder = Object.hasOwn(binders, definition.name) ? binders[definition.name] : undefined;
  if (!binder && !unchanged.includes(definition.name)) return definition;
  return {
    ...definition,
    alsoTakes: (type) => takes(type) || definition.alsoTakes?.(type) === true,
    bind: (args) => (binder && args.some(({ type }) => takes(type)) ? binder(args) : definition.bind(args)),
  };
}
