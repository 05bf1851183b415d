import { type DataType, MillraceError } from "@millrace/chunk";
import { dataType, invariant, withNullable } from "@millrace/chunk/internal";
import { call } from "../expression/call.js";
import { constant, type Expr } from "../expression/expr.js";
import { isCondition } from "../scalar/logical.js";
import { checkArity, checkSupported, illegalTypes, NameIndex } from "../signature.js";
import { convertArguments } from "../user/arguments.js";
import { defineUserAggregate, type UserAggregate } from "../user/user-aggregate.js";
import type { AggregateFunction, AggregateOverload } from "./definition.js";
import { GENERAL_AGGREGATES } from "./general.js";

/** An aggregate function applied to expressions over the input's rows. It is plain data. */
export interface AggregateCall {
  /** The main name of the function, without combinators. */
  readonly name: string;
  readonly type: DataType;
  readonly args: readonly Expr[];
  /** Rows count only where this is true. Its values are 0, 1 and NULL. */
  readonly condition?: Expr | undefined;
  /** Each combination of arguments counts once in a group. */
  readonly isDistinct: boolean;
  readonly user?: UserAggregate | undefined;
}

export interface AggregateModifiers {
  readonly isDistinct?: boolean | undefined;
  /** The condition of `FILTER (WHERE ...)`. */
  readonly filter?: Expr | undefined;
}

const INDEX = new NameIndex<AggregateFunction>(GENERAL_AGGREGATES);
const DISTINCT_COUNT = "uniqExact";

interface ParsedName {
  readonly definition: AggregateFunction;
  readonly isDistinct: boolean;
  readonly hasCondition: boolean;
}

/** Takes the combinators off a name such as `sumDistinctIf`. */
function parseName(name: string): ParsedName | undefined {
  const [, stem = "", distinct, suffix] = /^(.*?)(Distinct)?(If)?$/s.exec(name) ?? [];
  const definition = INDEX.find(stem === DISTINCT_COUNT ? "count" : stem);
  return definition && { definition, isDistinct: stem === DISTINCT_COUNT || !!distinct, hasCondition: !!suffix };
}

export function isAggregateName(name: string): boolean {
  return parseName(name) !== undefined;
}

export function aggregateNames(): string[] {
  return [...INDEX.names, DISTINCT_COUNT];
}

/** Applies a built-in aggregate that exists, or a user's. It throws if the function cannot take these arguments. */
export function aggregate(
  callee: string | UserAggregate,
  written: readonly Expr[],
  modifiers: AggregateModifiers = {},
): AggregateCall {
  const user = typeof callee === "string" ? undefined : callee;
  const name = user?.name ?? String(callee);
  const parsed = user
    ? { definition: defineUserAggregate(user), isDistinct: false, hasCondition: false }
    : parseName(name);
  invariant(parsed, "There is no such aggregate function");
  const { definition, hasCondition } = parsed;
  const isDistinct = parsed.isDistinct || modifiers.isDistinct === true;
  if (hasCondition) checkArity({ name, arity: [1, Number.POSITIVE_INFINITY] }, written.length);
  const args = hasCondition ? written.slice(0, -1) : written;
  const conditions = [hasCondition ? written.at(-1) : undefined, modifiers.filter].filter((it) => it !== undefined);
  if (!conditions.every(({ type }) => isCondition(type))) throw illegalTypes(name, written);

  checkArity(definition, args.length);
  checkSupported(definition, args);
  if (definition.name === "count" && (isDistinct ? args.length === 0 : args.length > 1)) {
    throw new MillraceError(
      "NUMBER_OF_ARGUMENTS_DOESNT_MATCH",
      `Function ${name} cannot take ${args.length} arguments`,
    );
  }
  const condition = conditions.length > 0 ? call("and", [...conditions, constant(1, dataType("UInt8"))]) : undefined;
  if (user) return { name, type: user.returns, args: convertArguments(args, user.args), condition, isDistinct, user };
  const partial = { name: definition.name, args, condition, isDistinct };
  const isNullable = !definition.isNeverNull && args.some(({ type }) => type.nullable);
  return { ...partial, type: withNullable(overloadOf(partial).type, isNullable) };
}

/** Over a bare NULL there are never any rows, whatever the function. */
const OVER_NOTHING: AggregateOverload = {
  type: dataType("Nothing"),
  fields: ["u8"],
  update: () => {},
  merge: () => {},
  finish: (_, [zero]) => zero!,
};

export function overloadOf({ name, args, user }: Pick<AggregateCall, "name" | "args" | "user">): AggregateOverload {
  const definition = user ? defineUserAggregate(user) : INDEX.find(name)!;
  const isOverNothing = !definition.isNeverNull && args.some(({ type }) => type.kind === "Nothing");
  return isOverNothing ? OVER_NOTHING : definition.bind(args);
}
