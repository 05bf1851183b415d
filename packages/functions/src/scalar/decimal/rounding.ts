import { dataType, defaultScalar, isInteger, MAX_DECIMAL_PRECISION, withNullable } from "@millrace/chunk/internal";
import type { Term } from "@millrace/kernels/internal";
import { call } from "../../expression/call.js";
import { constant, type Expr, NULL } from "../../expression/expr.js";
import { checkTypes } from "../../signature.js";
import { DECIMAL_PRECISIONS, decimalScaleOf, fullPrecision, isDecimal, isWide } from "../../types/decimals.js";
import type { EmittedOverload } from "../definition.js";
import type { Extension } from "../extension.js";
import { computed } from "./arithmetic.js";

/** Each mode moves a value by a part of the step, which depends on its sign, and then cuts towards zero. */
type Nudges = (step: bigint) => readonly [ifNegative: bigint, otherwise: bigint];

const HALF: Nudges = (step) => [-step / 2n, step / 2n];
const UNDER_HALF: Nudges = (step) => [1n - step / 2n, step / 2n - 1n];

/** Few counts of digits give different results, so each has a branch. */
function bindVaryingDigits(name: string, value: Expr, digits: Expr): Expr {
  const scale = decimalScaleOf(value.type);
  const count = (dropped: number): Expr => constant(scale - dropped, dataType("Int8"));
  const rounded = (dropped: number): Expr => call(name, [value, count(dropped)]);
  const most = fullPrecision([value.type]) + 1;
  const branches = Array.from({ length: most }, (_, dropped) => [
    call("greaterOrEquals", [digits, count(dropped)]),
    rounded(dropped),
  ]);
  const nulls = digits.type.nullable ? [call("isNull", [digits]), NULL] : [];
  return call("multiIf", [...nulls, ...branches.flat(), rounded(most)]);
}

/** `whereEven` serves for values that hold an even number of whole steps. */
function bindRounding(name: string, args: readonly Expr[], nudges: Nudges, whereEven = nudges): EmittedOverload | Expr {
  checkTypes(name, args, isDecimal, isInteger);
  const value = args[0]!;
  const type = withNullable(value.type, false);
  const digits = args[1];
  if (digits && digits.kind !== "constant") return bindVaryingDigits(name, value, digits);
  const dropped = decimalScaleOf(type) - Number(digits?.value ?? 0);
  if (dropped <= 0) return value;
  if (dropped > MAX_DECIMAL_PRECISION) return { type, emit: (row) => row.constant(defaultScalar(type), type).value };
  const step = 10n ** BigInt(dropped);
  return computed(type, !isWide(type) && dropped <= DECIMAL_PRECISIONS[64], (steps, [cell]) => {
    const unscaled = steps.read(cell!);
    const unit = steps.constant(step);
    const nudgeOf = (mode: Nudges): Term => {
      const [down, up] = mode(step).map((nudge) => steps.constant(nudge));
      return steps.isNegative(unscaled).select(down!, up!);
    };
    const isOdd = whereEven !== nudges && steps.isOdd(steps.apply("divide", unscaled, unit));
    const moved = steps.apply(
      "add",
      unscaled,
      isOdd ? isOdd.select(nudgeOf(nudges), nudgeOf(whereEven)) : nudgeOf(nudges),
    );
    return steps.apply("multiply", steps.apply("divide", moved, unit), unit);
  });
}

export const ROUNDING_BINDERS: Extension["binders"] = {
  round: (args) => bindRounding("round", args, HALF),
  roundBankers: (args) => bindRounding("roundBankers", args, HALF, UNDER_HALF),
  floor: (args) => bindRounding("floor", args, (step) => [1n - step, 0n]),
  ceil: (args) => bindRounding("ceil", args, (step) => [0n, step - 1n]),
  trunc: (args) => bindRounding("trunc", args, () => [0n, 0n]),
};
