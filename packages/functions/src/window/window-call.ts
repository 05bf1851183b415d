import { type DataType, MillraceError } from "@millrace/chunk";
import { type Account, invariant, notImplemented, withLowCardinality } from "@millrace/chunk/internal";
import { type AggregateCall, operandsOf } from "../aggregate/aggregate-call.js";
import type { Expr } from "../expression/expr.js";
import type { ExpressionHost } from "../scalar/definition.js";
import { checkArity, NameIndex, type Signature } from "../signature.js";
import { canCarry, compileBuiltInAggregate } from "./aggregating/built-in.js";
import { compileUserAggregate } from "./aggregating/user.js";
import { DEFAULT_FRAME, type Frame, type WindowEvaluator, type WindowShape } from "./definition.js";
import { FRAME_END_FUNCTIONS, PICKING_FUNCTIONS } from "./picking.js";
import { RANKING_FUNCTIONS } from "./ranking.js";
import { type Reach, reachOfFrame } from "./reach.js";

/** A function applied to expressions over each row's frame. It is plain data. */
export interface WindowCall {
  /** The function's main name. */
  readonly name: string;
  readonly type: DataType;
  /** An aggregate's condition is the last of these. */
  readonly args: readonly Expr[];
  readonly frame: Frame;
  /** Set for an aggregate function. Only the types of its own arguments count. */
  readonly aggregate?: AggregateCall | undefined;
}

const WINDOW_ONLY = new NameIndex([...RANKING_FUNCTIONS, ...PICKING_FUNCTIONS]);
const ALL = new NameIndex([...WINDOW_ONLY.all, ...FRAME_END_FUNCTIONS]);

/** Whether the function means nothing without OVER. */
export function needsWindow(name: string): boolean {
  return WINDOW_ONLY.find(name) !== undefined;
}

export function isWindowFunctionName(name: string): boolean {
  return ALL.find(name) !== undefined;
}

export function windowFunctions(): readonly Signature[] {
  return WINDOW_ONLY.all;
}

export function windowFunctionNames(): string[] {
  return WINDOW_ONLY.names;
}

/** Applies a window function that exists. It throws if the function cannot take these arguments or this window. */
export function windowCall(
  name: string,
  args: readonly Expr[],
  window: WindowShape,
  nulls?: "respect" | "ignore",
): WindowCall {
  const named = ALL.find(name);
  invariant(named, "There is no such window function");
  const definition = nulls === "respect" ? ALL.find(`${named.name}_respect_nulls`) : named;
  if (!definition) throw new MillraceError("NOT_IMPLEMENTED", `Function ${name} does not take RESPECT NULLS`);
  if (nulls === "ignore" && needsWindow(name) && args[0]?.type.nullable) {
    throw notImplemented(`Function ${name} with IGNORE NULLS`);
  }
  checkArity(definition, args.length);
  const bound = definition.bind(args, window);
  return { ...bound, name: definition.name, type: withLowCardinality(bound.type, false) };
}

export function aggregateOverWindow(aggregate: AggregateCall, { frame = DEFAULT_FRAME }: WindowShape): WindowCall {
  const { name, type } = aggregate;
  return { name, type, args: operandsOf(aggregate), frame, aggregate };
}

export function reachOf({ name, args, frame, aggregate }: WindowCall): Reach {
  if (!aggregate) return ALL.find(name)!.reach(args, frame);
  const isRunning = frame.from === -Infinity && frame.to === 0 && canCarry(aggregate);
  return isRunning ? { kind: "running", peers: frame.unit === "range" } : reachOfFrame(frame);
}

export function compileWindowCall(account: Account, host: ExpressionHost, call: WindowCall): WindowEvaluator {
  const { name, args, frame, aggregate } = call;
  if (!aggregate) return ALL.find(name)!.compile(account, args);
  if (aggregate.user) return compileUserAggregate(account, host, aggregate, aggregate.user);
  return compileBuiltInAggregate(account, host, aggregate, frame);
}
