import { type DataType, MillraceError, typeName } from "@millrace/chunk";
import {
  dataType,
  decimalType,
  isFloat,
  isInteger,
  isNumber,
  MAX_DECIMAL_PRECISION,
  notImplemented,
  parseDecimal,
  withNullable,
} from "@millrace/chunk/internal";
import { type Term, wideModule } from "@millrace/kernels";
import type { Cell } from "../../compiler/cell.js";
import { call, cast } from "../../expression/call.js";
import { constant, type Expr, NULL } from "../../expression/expr.js";
import { checkTypes, constantValue } from "../../signature.js";
import { decimalScaleOf, fullPrecision, isDecimal, isWide } from "../../types/decimals.js";
import { cannotParseMessage } from "../cast/text.js";
import type { EmittedOverload, RowContext } from "../definition.js";
import type { Extension } from "../extension.js";
import { compareNumbers, type Relation } from "../ordering.js";
import { compareWide, HIGH_WORD, isNegative, WideArithmetic, wideConstant } from "./wide.js";

const MAX_LISTED_ITEMS = 1000;
const isNumeric = (type: DataType): boolean => isDecimal(type) || isNumber(type);

/** With a float among the arguments, the Decimals become floats. */
function inFloats(name: string, args: readonly Expr[]): Expr | undefined {
  checkTypes(name, args, isNumeric);
  if (!args.some(({ type }) => isFloat(type))) return undefined;
  return call(
    name,
    args.map((arg) => cast(arg, dataType("Float64", arg.type.nullable))),
  );
}

function computed(
  type: DataType,
  compute: (wide: WideArithmetic, cells: readonly Cell[], row: RowContext) => Term,
): EmittedOverload {
  return {
    type,
    canFail: true,
    emit: (row, cells) => {
      const wide = new WideArithmetic(row);
      return wide.finish(compute(wide, cells, row), type, (condition, report) => row.failIf(condition, report));
    },
  };
}

function bindArithmetic(
  name: string,
  operation: "add" | "subtract" | "multiply" | "divide",
  args: readonly Expr[],
): EmittedOverload | Expr {
  const floats = inFloats(name, args);
  if (floats) return floats;
  const types = args.map(({ type }) => type);
  const [left = 0, right = 0] = types.map(decimalScaleOf);
  const keepsLeft = operation === "divide" && isDecimal(types[0]!);
  const scale = operation === "multiply" ? left + right : keepsLeft ? left : Math.max(left, right);
  const type = decimalType(fullPrecision(types), scale);
  if (operation === "divide" && scale + right > MAX_DECIMAL_PRECISION) {
    throw new MillraceError("DECIMAL_OVERFLOW", `The scales are too great to divide in ${typeName(type)}`);
  }
  return computed(type, (wide, [a, b], row) => {
    if (operation === "multiply") return wide.apply(operation, wide.read(a!), wide.read(b!));
    if (operation !== "divide") return wide.apply(operation, wide.read(a!, scale), wide.read(b!, scale));
    const divisor = wide.read(b!);
    const isZero = divisor.load("u64").or(divisor.load("u64", HIGH_WORD)).isZero();
    row.failIf(isZero, { code: "ILLEGAL_DIVISION", message: "Division by zero" });
    return wide.apply(operation, wide.read(a!, scale + right), divisor);
  });
}

function bindSign(value: Expr, isAbsolute: boolean): EmittedOverload {
  return computed(withNullable(value.type, false), (wide, [cell], row) => {
    const unscaled = wide.read(cell!);
    const negated = wide.apply("subtract", wideConstant(row, 0n), unscaled);
    return isAbsolute ? isNegative(unscaled).select(negated, unscaled) : negated;
  });
}

/** Each mode moves a value by a part of the step, which depends on its sign, and then cuts towards zero. */
function bindRounding(
  name: string,
  args: readonly Expr[],
  nudges: (step: bigint) => readonly [ifNegative: bigint, otherwise: bigint],
): EmittedOverload | Expr {
  checkTypes(name, args, isDecimal, isInteger);
  const value = args[0]!;
  const dropped = decimalScaleOf(value.type) - Number(args[1] ? constantValue(name, args, 1) : 0);
  if (dropped <= 0) return value;
  if (dropped > fullPrecision([value.type]))
    throw notImplemented(`Function ${name} with more digits than its type has`);
  const step = 10n ** BigInt(dropped);
  return computed(withNullable(value.type, false), (wide, [cell], row) => {
    const unscaled = wide.read(cell!);
    const [down, up] = nudges(step).map((nudge) => wideConstant(row, nudge));
    const moved = wide.apply("add", unscaled, isNegative(unscaled).select(down!, up!));
    const unit = wideConstant(row, step);
    return wide.apply("multiply", wide.apply("divide", moved, unit), unit);
  });
}

/** A constant string or integer as the type of the Decimal that it is compared with, so that no row is rescaled. */
function adapt(side: Expr, other: Expr): Expr {
  if (side.kind !== "constant" || side.value === null || !isDecimal(other.type)) return side;
  const { value, type } = side;
  if (type.kind !== "String" && !isInteger(type)) return side;
  const scale = decimalScaleOf(other.type);
  const unscaled = parseDecimal(String(value), scale);
  const digits = String(unscaled).length;
  if (unscaled === undefined || digits > MAX_DECIMAL_PRECISION) {
    if (isInteger(type)) return side;
    throw new MillraceError("TYPE_MISMATCH", cannotParseMessage(String(value), other.type));
  }
  return constant(
    unscaled,
    withNullable(decimalType(fullPrecision([other.type], Math.max(digits, 18)), scale), type.nullable),
  );
}

function compareDecimals(row: RowContext, relation: Relation, a: Cell, b: Cell): Term {
  const shift = decimalScaleOf(b.type) - decimalScaleOf(a.type);
  if (shift === 0 && !isWide(a.type) && !isWide(b.type)) return compareNumbers(row, relation, a, b);
  const { routine } = row;
  const wide = new WideArithmetic(row);
  const [coarse, fine] = shift >= 0 ? [wide.read(a), wide.read(b)] : [wide.read(b), wide.read(a)];
  const scaled = row.scratch();
  const unit = wideConstant(row, 10n ** BigInt(Math.abs(shift)));
  // A value that overflows at the finer scale lies beyond all values of that scale.
  const overflows = routine.let(routine.call(wideModule, "multiply", scaled, coarse, unit));
  const order = compareWide(routine, overflows.select(coarse, scaled), overflows.select(wideConstant(row, 0n), fine));
  return order.mul(shift >= 0 ? 1 : -1)[relation](0);
}

function bindComparison(name: string, relation: Relation, [left, right]: readonly Expr[]): EmittedOverload | Expr {
  const args = [adapt(left!, right!), adapt(right!, left!)];
  return (
    inFloats(name, args) ?? {
      type: dataType("UInt8"),
      args,
      emit: (row, [a, b]) => compareDecimals(row, relation, a!, b!),
    }
  );
}

/** It is NULL where the subject is, and a NULL among the items matches nothing. */
function bindMembership([subject, ...items]: readonly Expr[]): Expr {
  if (items.length > MAX_LISTED_ITEMS) throw notImplemented(`IN with Decimals and more than ${MAX_LISTED_ITEMS} items`);
  const no = constant(0, dataType("UInt8"));
  const matches = items.map((item) => call("ifNull", [call("equals", [subject!, item]), no]));
  const isFound = call("or", [no, no, ...matches]);
  return subject!.type.nullable ? call("if", [call("isNull", [subject!]), NULL, isFound]) : isFound;
}

export const DECIMAL_EXTENSION: Extension = {
  takes: isDecimal,
  unchanged:
    `CAST accurateCast accurateCastOrNull toString toTypeName materialize ignore if multiIf coalesce ifNull nullIf
    isNull isNotNull assumeNotNull toNullable toFloat32 toFloat64 toInt8 toInt16 toInt32 toInt64 toUInt8 toUInt16
    toUInt32 toUInt64`.split(/\s+/),
  binders: {
    plus: (args) => bindArithmetic("plus", "add", args),
    minus: (args) => bindArithmetic("minus", "subtract", args),
    multiply: (args) => bindArithmetic("multiply", "multiply", args),
    divide: (args) => bindArithmetic("divide", "divide", args),
    negate: ([value]) => bindSign(value!, false),
    abs: ([value]) => bindSign(value!, true),
    round: (args) => bindRounding("round", args, (step) => [-step / 2n, step / 2n]),
    floor: (args) => bindRounding("floor", args, (step) => [1n - step, 0n]),
    ceil: (args) => bindRounding("ceil", args, (step) => [0n, step - 1n]),
    trunc: (args) => bindRounding("trunc", args, () => [0n, 0n]),
    equals: (args) => bindComparison("equals", "eq", args),
    notEquals: (args) => bindComparison("notEquals", "ne", args),
    less: (args) => bindComparison("less", "lt", args),
    lessOrEquals: (args) => bindComparison("lessOrEquals", "le", args),
    greater: (args) => bindComparison("greater", "gt", args),
    greaterOrEquals: (args) => bindComparison("greaterOrEquals", "ge", args),
    in: bindMembership,
    notIn: (args) => call("not", [bindMembership(args)]),
  },
};
