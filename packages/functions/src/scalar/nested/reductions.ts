// Sums and extremes of an Array's elements.
import type { DataType } from "@millrace/chunk";
import {
  type Datum,
  dataType,
  decimalType,
  defaultScalar,
  isFloat,
  isNested,
  isNumber,
  isSigned,
  isTemporal,
  MAX_DECIMAL_PRECISION,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { literal, type Term } from "@millrace/kernels";
import { type Cell, isNullTerm, registerOf } from "../../compiler/cell.js";
import { call, cast } from "../../expression/call.js";
import { partsOf } from "../../expression/datum.js";
import { constant, type Expr, NULL } from "../../expression/expr.js";
import { mapOver } from "../../expression/lambda.js";
import { illegalTypes } from "../../signature.js";
import { decimalScaleOf, isDecimal } from "../../types/decimals.js";
import { integerType } from "../../types/numbers.js";
import type { EmittedOverload, Overload, ScalarFunction, ValuesOverload } from "../definition.js";
import { packed, unpacked } from "../packing/functions.js";
import { arrayOf, elementOf, isEmptyType } from "./arguments.js";
import { compareStored, forElements, lengthOf } from "./elements.js";
import { higherOrder } from "./lambdas.js";

const FLOAT = dataType("Float64");

/** The type of a sum of an Array's elements. */
export function sumTypeOf(name: string, array: Expr): DataType {
  const element = elementOf(name, [array]);
  if (element.nullable || !(isNumber(element) || isDecimal(element))) throw illegalTypes(name, [array]);
  if (isDecimal(element)) return decimalType(MAX_DECIMAL_PRECISION, decimalScaleOf(element));
  return isFloat(element) ? FLOAT : integerType(isSigned(element), 8);
}

/** A number of an Array as `type` holds it: a `bigint` unless that is a float. */
function readerFor(type: DataType): (datum: Datum) => number | bigint {
  return (datum) => (isFloat(type) || typeof datum === "object" ? Number(datum) : BigInt(datum));
}

function add(a: number | bigint, b: number | bigint): number | bigint {
  return typeof a === "bigint" ? a + BigInt(b) : a + Number(b);
}

function folding(
  type: DataType,
  array: Expr,
  neutral: number,
  step: (total: Term, value: Term) => Term,
): EmittedOverload {
  const register = registerOf(type);
  return {
    type,
    args: [array],
    emit: (row, [list]) => {
      const total = row.routine.let(literal(register, neutral));
      forElements(row, list!, ({ value }) => row.routine.set(total, step(total, value.to(register))));
      // Even the product of no elements is 0.
      return neutral === 0 ? total : lengthOf(list!).select(total, 0);
    },
  };
}

function bindSum(array: Expr): Overload {
  const type = sumTypeOf("arraySum", array);
  if (!isDecimal(type)) return folding(type, array, 0, (total, value) => total.add(value));
  return {
    type,
    args: [array],
    values: ([list]: readonly Datum[]) => partsOf(list).map(readerFor(type)).reduce(add, 0n),
  };
}

function bindAverage(array: Expr): Expr {
  sumTypeOf("arrayAvg", array);
  const length = call("greatest", [call("length", [array]), constant(1, dataType("UInt8"))]);
  return call("divide", [cast(call("arraySum", [array]), FLOAT), length]);
}

function bindProduct(array: Expr): Overload {
  const factors = isDecimal(sumTypeOf("arrayProduct", array)) ? cast(array, arrayOf(FLOAT)) : array;
  return folding(FLOAT, factors, 1, (total, value) => total.mul(value));
}

/** NULLs are passed over, and so are NaNs if there is anything else. */
function bindExtreme(name: string, array: Expr): EmittedOverload | Expr {
  const type = elementOf(name, [array]);
  if (isEmptyType(type)) throw illegalTypes(name, [array]);
  if (type.kind === "Nothing") return NULL;
  if (isNested(type)) return unpacked(call(name, [mapOver([array], (element) => packed(element))]), type);
  return {
    type,
    args: [array],
    emit: (row, [list]) => {
      const { routine } = row;
      const value = routine.let(row.constant(defaultScalar(withNullable(type, false)), type).value);
      const isNull = routine.let(literal("u32", 1));
      const best: Cell = { type, value };
      forElements(row, list!, (element) => {
        const isBeyond =
          name === "arrayMin" ? compareStored(row, "lt", element, best) : compareStored(row, "lt", best, element);
        const isBetter = isBeyond.or(isFloat(type) ? isNull.or(value.ne(value)) : isNull);
        routine.set(value, isBetter.and(isNullTerm(element).isZero()).select(element.value, value));
        routine.set(isNull, isNull.and(isNullTerm(element)));
      });
      return { value, isNull };
    },
  };
}

function bindRunningSum(name: string, array: Expr): ValuesOverload {
  const type = sumTypeOf(name, array);
  const read = readerFor(type);
  const stopsAtZero = name === "arrayCumSumNonNegative";
  return {
    type: arrayOf(type),
    args: [array],
    values: ([list]: readonly Datum[]) => {
      let total = read(0);
      return partsOf(list).map((element) => {
        total = add(total, read(element));
        if (stopsAtZero && total < 0) total = read(0);
        return total;
      });
    },
  };
}

function differenceTypeOf(element: DataType): DataType | undefined {
  if (element.nullable) return undefined;
  if (element.kind === "DateTime64") return decimalType(18, element.scale);
  if (isDecimal(element)) return element;
  if (isFloat(element)) return FLOAT;
  return isNumber(element) || isTemporal(element) ? integerType(true, 2 * widthOf(element)) : undefined;
}

function bindDifference(array: Expr): ValuesOverload {
  const type = differenceTypeOf(elementOf("arrayDifference", [array]));
  if (!type) throw illegalTypes("arrayDifference", [array]);
  const read = widthOf(type) < 8 ? Number : readerFor(type);
  return {
    type: arrayOf(type),
    args: [array],
    values: ([list]: readonly Datum[]) =>
      partsOf(list).map((element, i, all) => (i === 0 ? read(0) : add(read(element), -read(all[i - 1]!)))),
  };
}

export function reductionFunctions(): ScalarFunction[] {
  const define = (name: string, bind: (array: Expr) => Overload | Expr): ScalarFunction =>
    higherOrder(name, { isLambdaOptional: true }, (_, results) => bind(results));
  return [
    define("arraySum", bindSum),
    define("arrayAvg", bindAverage),
    define("arrayProduct", bindProduct),
    define("arrayDifference", bindDifference),
    ...["arrayMin", "arrayMax"].map((name) => define(name, (array) => bindExtreme(name, array))),
    ...["arrayCumSum", "arrayCumSumNonNegative"].map((name) => define(name, (array) => bindRunningSum(name, array))),
  ];
}
