// The same bytes as another type: little-endian, cut short or padded with zeros.
import type { DataType } from "@millrace/chunk";
import { dataType, isFloat, VIEW_LENGTH, VIEW_PREFIX, widthOf } from "@millrace/chunk/internal";
import { literal, type Term } from "@millrace/kernels";
import type { Cell } from "../compiler/cell.js";
import { call } from "../expression/call.js";
import type { Expr } from "../expression/expr.js";
import { integerType } from "../types/numbers.js";
import { NUMBER_KINDS, typeArgument } from "./conversion.js";
import type { EmittedOverload, RowContext, ScalarFunction } from "./definition.js";
import { bitsOf, wrapTo } from "./terms.js";

/** Every view has its string's first eight bytes, padded with zeros. */
function firstBytes(cell: Cell): Term {
  return cell.type.kind === "String" ? cell.value.load("u64", VIEW_PREFIX) : bitsOf(cell);
}

/** The string leaves out the zeros at its end. */
function asString(row: RowContext, bits: Term): Term {
  const view = row.scratch();
  row.routine.store("v128", view, 0);
  row.routine.store("u32", view, literal("u32", 8).sub(bits.apply("clz").to("u32").shr(3)), VIEW_LENGTH);
  row.routine.store("u64", view, bits, VIEW_PREFIX);
  return view;
}

function bindReinterpret(value: Expr, type: DataType): EmittedOverload | Expr {
  if (type.kind === "String" && value.type.kind === "String") return value;
  if (type.kind === "Bool") return call("toBool", [call("reinterpretAsUInt8", [value])]);
  return {
    type,
    args: [value],
    emit: (row, [cell]) => {
      const bits = firstBytes(cell!);
      if (type.kind === "String") return asString(row, bits);
      return isFloat(type) ? wrapTo(bits, integerType(false, widthOf(type))).reinterpret() : wrapTo(bits, type);
    },
  };
}

export const REINTERPRET_FUNCTIONS: readonly ScalarFunction[] = [
  { name: "reinterpret", arity: 2, bind: (args) => bindReinterpret(args[0]!, typeArgument("reinterpret", args, 1)) },
  ...([...NUMBER_KINDS, "Date", "DateTime", "String"] as const).map(
    (kind): ScalarFunction => ({
      name: `reinterpretAs${kind}`,
      arity: 1,
      bind: ([value]) => bindReinterpret(value!, dataType(kind)),
    }),
  ),
];
