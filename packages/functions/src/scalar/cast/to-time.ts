import type { DataType } from "@millrace/chunk";
import { integerRange, isFloat, isSigned, zoneOf } from "@millrace/chunk/internal";
import { literal, type Term } from "@millrace/kernels/internal";
import type { Cell } from "../../compiler/cell.js";
import { DATE32_DAYS, DAY_SECONDS, isDate, MAX_TICKS, scaleOf, ticksPerUnit } from "../../types/times.js";
import type { RowContext } from "../definition.js";
import { clamped, floorDivide, isFiniteTerm, notNegative, wrapTo } from "../terms.js";
import { Zone } from "../time/zone.js";
import { type Converter, partial, total } from "./converter.js";
import { cannotHold } from "./to-number.js";

const LAST_DATETIME = 2n ** 32n - 1n;
/** The first and last seconds of the years 0 to 9999. */
const DATETIME64_SECONDS = [-62_167_219_200n, 253_402_300_799n] as const;

/** From another date or time. What the target cannot hold wraps, unless the target is a DateTime64. */
export function timeToTime(from: DataType, to: DataType): Converter {
  if (isDate(to) && zoneOf(from)) {
    return total((row, cell) => {
      const day = Zone.of(row, from).wallTime(cell).days();
      return wrapTo(isSigned(from) || isSigned(to) ? day : notNegative(row.routine, day), to);
    });
  }
  if (isDate(from) && zoneOf(to)) {
    return total((row, cell) => {
      const start = Zone.of(row, to).instant(cell).cell;
      if (to.kind === "DateTime64") return secondsToTicks(row, start, to);
      return wrapTo(isSigned(from) ? start.value : notNegative(row.routine, start.value), to);
    });
  }
  const scale = Math.max(scaleOf(from), scaleOf(to));
  const [source, target] = [ticksPerUnit(from, scale), ticksPerUnit(to, scale)];
  if (source === target) return total((_, { value }) => wrapTo(value, to));
  if (source < target) {
    const divisor = target / source;
    const roundsDown = from.kind === "DateTime64" && to.kind !== "DateTime64";
    return total((_, { value }) => wrapTo(roundsDown ? floorDivide(value, divisor) : value.div(divisor), to));
  }
  const factor = source / target;
  if (from.kind === "DateTime64") {
    return partial((_, cell, reject) => {
      const { value } = cell;
      const limit = MAX_TICKS / factor;
      reject(value.gt(limit).or(value.lt(-limit)), {
        code: "DECIMAL_OVERFLOW",
        message: "A time is out of range for its new scale",
      });
      return value.mul(factor);
    });
  }
  return total((row, { value }) => {
    const seconds = value.to("i64").mul(ticksPerUnit(from, 0));
    if (to.kind !== "DateTime64") return wrapTo(seconds, to);
    return secondsToTicks(row, { type: { kind: "Int64", nullable: false }, value: seconds }, to);
  });
}

/** From a number, which stops at the ends of the target's range. */
export function numberToTime(from: DataType, to: DataType): Converter {
  if (isDate(to)) return total((row, cell) => numberToDay(row, cell, to));
  if (to.kind === "DateTime") return total((row, cell) => clamped(row, cell, 0n, LAST_DATETIME).to("u32"));
  if (!isFloat(from)) return total((row, cell) => secondsToTicks(row, cell, to));
  return partial(({ routine }, cell, reject) => {
    reject(cell.value.ne(cell.value), cannotHold("DECIMAL_OVERFLOW", cell, to));
    const [min, max] = secondsRange(to);
    const factor = 10n ** BigInt(scaleOf(to));
    const seconds = routine.let(cell.value.to("f64"));
    const ticks = seconds.gt(min).select(seconds.mul(factor).to("i64"), min * factor);
    return seconds.ge(max + 1n).select(literal("i64", max * factor), ticks);
  });
}

/** From a number, which must be within the range of a DateTime if the target is a Date or a DateTime. */
export function numberToTimeExactly(from: DataType, to: DataType): Converter {
  const inexact = numberToTime(from, to);
  return partial((row, cell, reject) => {
    const number = row.routine.let(cell.value.to("f64"));
    const fits = integerRange(to)[0] < 0n ? isFiniteTerm(number) : number.ge(0).and(number.le(LAST_DATETIME));
    reject(fits.isZero(), cannotHold("CANNOT_CONVERT_TYPE", cell, to));
    return inexact.emit(row, cell, reject);
  });
}

/** The days that a Date or a Date32 can be. */
export function dayRange(type: DataType): readonly [min: bigint, max: bigint] {
  return type.kind === "Date32" ? DATE32_DAYS : integerRange(type);
}

/** A number counts days if the type has such a day, and otherwise seconds. */
function numberToDay(row: RowContext, cell: Cell, to: DataType): Term {
  const [firstDay, lastDay] = dayRange(to);
  const whole = clamped(row, cell, firstDay, to.kind === "Date" ? LAST_DATETIME : lastDay * DAY_SECONDS);
  return wrapTo(whole.le(lastDay).select(whole, whole.div(DAY_SECONDS)), to);
}

function secondsToTicks(row: RowContext, seconds: Cell, to: DataType): Term {
  return clamped(row, seconds, ...secondsRange(to)).mul(10n ** BigInt(scaleOf(to)));
}

function secondsRange(type: DataType): [min: bigint, max: bigint] {
  const limit = MAX_TICKS / 10n ** BigInt(scaleOf(type));
  const [first, last] = DATETIME64_SECONDS;
  return [first > -limit ? first : -limit, last < limit ? last : limit];
}
