import type { DataType } from "@millrace/chunk";
import {
  dataType,
  isFloat,
  isNumber,
  isSigned,
  isTemporal,
  isView,
  notImplemented,
  widthOf,
  withNullable,
} from "@millrace/chunk/internal";
import { literal, type Routine, stringsModule, type Term } from "@millrace/kernels";
import { registerOf } from "../compiler/cell.js";
import { compareWide } from "../scalar/decimal/wide.js";
import { illegalTypes } from "../signature.js";
import { isDecimal, isWide } from "../types/decimals.js";
import { decimalAverage, decimalSum } from "./decimal.js";
import { type AggregateFunction, type AggregateOverload, fieldStorageOf, type StateField } from "./definition.js";

function addTo(field: StateField, amount: Term | number): void {
  field.set(field.value.add(typeof amount === "number" ? amount : amount.to(field.value.type)));
}

/** For a state whose fields are all running totals. */
function addFields(_: Routine, state: readonly StateField[], other: readonly Term[]): void {
  for (const [i, field] of state.entries()) addTo(field, other[i]!);
}

/** The widest type of its kind. Integers wrap around in it, as they do in ClickHouse. */
function totalType(name: string, args: readonly { readonly type: DataType }[]): DataType {
  const { type } = args[0]!;
  if (!isNumber(type)) throw illegalTypes(name, args);
  if (isFloat(type)) return dataType("Float64");
  return dataType(isSigned(type) ? "Int64" : "UInt64");
}

/** Adds to a 128-bit total that is kept as two words. */
function addWide([low, high]: readonly StateField[], addedLow: Term, addedHigh: Term): void {
  addTo(low!, addedLow);
  addTo(high!, addedHigh.add(low!.value.lt(addedLow).to("u64")));
}

/** A few 64-bit integers, such as times in nanoseconds, overflow a 64-bit total long before their mean would. */
const WIDE_AVERAGE: AggregateOverload = {
  type: dataType("Float64"),
  fields: ["u64", "i64", "u64"],
  update: (_, state, [cell]) => {
    const { value } = cell!;
    addWide(state, value, value.type === "i64" ? value.shr(63) : literal("i64", 0));
    addTo(state[2]!, 1);
  },
  merge: (_, state, [low, high, count]) => {
    addWide(state, low!, high!);
    addTo(state[2]!, count!);
  },
  finish: (_, [low, high, count]) => {
    // The low word is read as signed, or a small negative total would be the difference of two rounded giants.
    const upper = high!
      .add(low!.shr(63))
      .to("f64")
      .mul(2 ** 64);
    return upper.add(low!.to("i64").to("f64")).div(count!.to("f64"));
  },
};

/** Keeps one of the values, and a flag that says it has. `replaces` says whether a new one is to be kept instead. */
function keepOne(type: DataType, replaces: (routine: Routine, candidate: Term, kept: Term) => Term): AggregateOverload {
  const offer = (routine: Routine, [kept, hasValue]: readonly StateField[], candidate: Term): void => {
    routine.if(replaces(routine, candidate, kept!.value).or(hasValue!.value.isZero()), () => {
      kept!.set(candidate);
      hasValue!.set(1);
    });
  };
  return {
    type: withNullable(type, false),
    fields: [fieldStorageOf(type), "u8"],
    update: (routine, state, [cell]) => offer(routine, state, cell!.value),
    merge: (routine, state, [value, hasValue]) => routine.if(hasValue!, () => offer(routine, state, value!)),
    finish: (_, [kept]) => kept!.to(registerOf(type)),
  };
}

function extreme(name: "min" | "max"): AggregateFunction {
  const beats = name === "min" ? "lt" : "gt";
  return {
    name,
    anyCase: true,
    arity: 1,
    alsoTakes: isDecimal,
    bind: ([arg]) =>
      keepOne(arg!.type, (routine, candidate, kept) => {
        if (isView(arg!.type)) return routine.call(stringsModule, "compare", candidate, kept)[beats](0);
        if (isWide(arg!.type)) return compareWide(routine, candidate, kept)[beats](0);
        // NaN is the result only if there is nothing else, whichever order the rows come in.
        return isFloat(arg!.type) ? candidate[beats](kept).or(kept.ne(kept)) : candidate[beats](kept);
      }),
  };
}

export const GENERAL_AGGREGATES: readonly AggregateFunction[] = [
  {
    name: "count",
    anyCase: true,
    // Only DISTINCT takes more than one.
    arity: [0, Number.POSITIVE_INFINITY],
    isNeverNull: true,
    alsoTakes: () => true,
    bind: () => ({
      type: dataType("UInt64"),
      fields: ["u64"],
      update: (_, [count]) => addTo(count!, 1),
      merge: addFields,
      finish: (_, [count]) => count!,
    }),
  },
  {
    name: "sum",
    anyCase: true,
    arity: 1,
    alsoTakes: isDecimal,
    bind: (args) => {
      if (isDecimal(args[0]!.type)) return decimalSum(args[0]!.type);
      const type = totalType("sum", args);
      return {
        type,
        fields: [fieldStorageOf(type)],
        update: (_, [total], [cell]) => addTo(total!, cell!.value),
        merge: addFields,
        finish: (_, [total]) => total!,
      };
    },
  },
  {
    name: "avg",
    anyCase: true,
    arity: 1,
    alsoTakes: isDecimal,
    bind: (args) => {
      if (isDecimal(args[0]!.type)) return decimalAverage(args[0]!.type);
      if (isTemporal(args[0]!.type)) throw notImplemented("avg of dates and times");
      const storage = fieldStorageOf(totalType("avg", args));
      if (storage !== "f64" && widthOf(args[0]!.type) === 8) return WIDE_AVERAGE;
      return {
        type: dataType("Float64"),
        fields: [storage, "u64"],
        update: (_, [total, count], [cell]) => {
          addTo(total!, cell!.value);
          addTo(count!, 1);
        },
        merge: addFields,
        finish: (_, [total, count]) => total!.to("f64").div(count!.to("f64")),
      };
    },
  },
  extreme("min"),
  extreme("max"),
  {
    name: "any",
    aliases: ["any_value"],
    arity: 1,
    alsoTakes: isDecimal,
    bind: ([arg]) => keepOne(arg!.type, () => literal("u32", 0)),
  },
  { name: "anyLast", arity: 1, alsoTakes: isDecimal, bind: ([arg]) => keepOne(arg!.type, () => literal("u32", 1)) },
];
