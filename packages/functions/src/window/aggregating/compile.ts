import type { Account } from "@millrace/chunk/internal";
import { type AggregateCall, overloadOf } from "../../aggregate/aggregate-call.js";
import type { ExpressionHost } from "../../scalar/definition.js";
import type { Frame, WindowEvaluator } from "../definition.js";
import { compileReplay } from "./replay.js";
import { compileSliding } from "./sliding.js";
import { compileUserAggregate } from "./user.js";

/** Chooses the cheapest way that an aggregate's state allows to compute it over every frame. */
export function compileAggregate(
  account: Account,
  host: ExpressionHost,
  call: AggregateCall,
  frame: Frame,
): WindowEvaluator {
  if (call.user) return compileUserAggregate(account, host, call, call.user);
  const dropsRows = frame.from !== -Infinity;
  // Two states cannot be merged without counting twice a value that both have.
  const canSlide = !(call.isDistinct && dropsRows) && "finish" in overloadOf(call);
  return canSlide ? compileSliding(account, call, dropsRows) : compileReplay(account, host, call);
}
