import { type DataType, MillraceError, typeName } from "@millrace/chunk";
import {
  decimalType,
  isFloat,
  isInteger,
  isNumber,
  isView,
  notImplemented,
  storageOf,
  withNullable,
} from "@millrace/chunk/internal";
import { printingModule, wideModule } from "@millrace/kernels";
import { registerOf } from "../../compiler/cell.js";
import { call, cast } from "../../expression/call.js";
import { constant, type Expr, NULL, textConstant } from "../../expression/expr.js";
import { checkTypes, constantValue } from "../../signature.js";
import { DECIMAL_PRECISIONS, decimalScaleOf, isDecimal, isExact, isWide } from "../../types/decimals.js";
import { type Converter, partial, total } from "../cast/converter.js";
import { cannotParseMessage } from "../cast/text.js";
import { exactlyOrDefault } from "../conversion.js";
import type { ScalarFunction, ValuesOverload } from "../definition.js";
import { WideArithmetic } from "./wide.js";

const NUMERAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,4}))?$/i;

const TO_TEXT: Converter = total((row, { type, value }) => {
  const view = row.scratch();
  const scale = decimalScaleOf(type);
  if (isWide(type)) row.routine.run(printingModule, "wideDecimalToString", view, value, scale, row.arena);
  else row.routine.run(printingModule, "decimalToString", view, value.to("i64"), scale, row.arena);
  return view;
});

/** Ten to the type's scale, as the nearest float. */
export function floatUnitOf(type: DataType): number {
  return Number(10n ** BigInt(decimalScaleOf(type)));
}

/** For a cast with a Decimal on either side, except from text. Digits that the target has no place for are dropped. */
export function decimalConverter(from: DataType, to: DataType): Converter {
  if (to.kind === "String") return TO_TEXT;
  if (to.kind === "Bool") return total((_, { value }) => (isWide(from) ? value.load("v128") : value).isZero().isZero());
  if (from.kind === "DateTime64") {
    const ticks = decimalType(DECIMAL_PRECISIONS[64], from.scale);
    return partial((row, cell, reject) => decimalConverter(ticks, to).emit(row, { ...cell, type: ticks }, reject));
  }
  if (to.kind === "DateTime64") return decimalConverter(from, decimalType(DECIMAL_PRECISIONS[64], to.scale));
  if (![from, to].every((type) => isDecimal(type) || isNumber(type))) {
    throw notImplemented(`Converting ${typeName(from)} to ${typeName(to)}`);
  }
  if (isFloat(to)) {
    return total(({ routine }, { value }) => {
      const unscaled = isWide(from) ? routine.call(wideModule, "toFloat", value) : value.to("f64");
      return unscaled.div(floatUnitOf(from)).to(registerOf(to));
    });
  }
  return partial((row, cell, reject) => {
    const wide = new WideArithmetic(row);
    const unscaled = isExact(from)
      ? wide.read(cell, decimalScaleOf(to))
      : wide.fromFloat(cell.value.mul(floatUnitOf(to)).to("f64"));
    return wide.finish(unscaled, to, reject);
  });
}

export function decimalFromText(
  source: Expr,
  type: DataType & { kind: "Decimal" },
  rejectsToNull: boolean,
): ValuesOverload {
  const limit = 10n ** BigInt(type.precision);
  const reject = (code: string, text: string): null => {
    if (rejectsToNull) return null;
    throw new MillraceError(code, cannotParseMessage(text, type));
  };
  return {
    type,
    args: [cast(source, withNullable(source.type, type.nullable))],
    values: ([text]) => {
      if (typeof text !== "string") return null;
      const [, sign, whole = "", fraction = "", exponent = "0"] = NUMERAL.exec(text) ?? [];
      if (whole + fraction === "") return reject("CANNOT_PARSE_TEXT", text);
      const kept = Math.max(0, whole.length + Number(exponent) + type.scale);
      const magnitude = BigInt((whole + fraction).padEnd(kept, "0").slice(0, kept));
      if (magnitude >= limit) return reject("ARGUMENT_OUT_OF_BOUND", text);
      const unscaled = sign === "-" ? -magnitude : magnitude;
      return storageOf(type) === "i32" ? Number(unscaled) : unscaled;
    },
  };
}

function functionsOf(bits: string, precision: number): ScalarFunction[] {
  const define = (suffix: string, bind: (value: Expr, type: DataType) => Expr): ScalarFunction => {
    const name = `toDecimal${bits}${suffix}`;
    return {
      name,
      arity: 2,
      alsoTakes: isDecimal,
      bind: (args) => {
        checkTypes(name, args, (type) => suffix === "" || isView(type), isInteger);
        return bind(args[0]!, decimalType(precision, Number(constantValue(name, args, 1))));
      },
    };
  };
  const orNull = (text: Expr, type: DataType): Expr => call("accurateCastOrNull", [text, textConstant(typeName(type))]);
  return [
    define("", (value, type) =>
      call("accurateCast", [value, textConstant(typeName(withNullable(type, value.type.nullable)))]),
    ),
    define("OrNull", orNull),
    {
      name: `toDecimal${bits}OrDefault`,
      arity: [2, 3],
      handlesNulls: true,
      alsoTakes: isDecimal,
      bind: (args) => {
        const name = `toDecimal${bits}OrDefault`;
        return exactlyOrDefault(name, args[0]!, decimalType(precision, Number(constantValue(name, args, 1))), args[2]);
      },
    },
    define("OrZero", (text, type) => {
      const value = call("ifNull", [orNull(text, type), constant(storageOf(type) === "i32" ? 0 : 0n, type)]);
      return text.type.nullable ? call("if", [call("isNull", [text]), NULL, value]) : value;
    }),
  ];
}

export function decimalConversions(): ScalarFunction[] {
  return Object.entries(DECIMAL_PRECISIONS).flatMap(([bits, precision]) => functionsOf(bits, precision));
}
