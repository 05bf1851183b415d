import type { DataType } from "@millrace/chunk";
import { dataType, decimalType, isNumber, isSigned, isTemporal, zoneNameOf } from "@millrace/chunk/internal";
import { datesModule, type Term } from "@millrace/kernels/internal";
import { type Cell, registerOf } from "../compiler/cell.js";
import { call, cast } from "../expression/call.js";
import type { Expr } from "../expression/expr.js";
import { checkTypes, illegalTypes } from "../signature.js";
import { DECIMAL_PRECISIONS } from "../types/decimals.js";
import { scaleOf } from "../types/times.js";
import type { EmittedOverload, Overload, RowContext, ScalarFunction } from "./definition.js";
import { clamp, notNegative } from "./terms.js";
import { isString } from "./text/views.js";
import { MONDAY, Moment, stepsIn } from "./time/moment.js";
import { DEFAULT_SCALE, dateTime, dateTime64, hasTimeOfDay, timeZoneOf } from "./time/types.js";
import {
  DAY,
  HOUR,
  isCalendarUnit,
  SECOND,
  SECONDS_PER_DAY,
  UNITS,
  type Unit,
  unitArgument,
  WEEK,
} from "./time/units.js";
import { Zone } from "./time/zone.js";

const INT64 = dataType("Int64");
/** 0000-01-01 and 9999-12-31. */
const DAY_RANGE = [-719_528, 2_932_896] as const;

type Direction = "add" | "subtract";

function shiftedType(type: DataType, unit: Unit, zone: string | undefined): DataType {
  if (unit.base === "tick" || type.kind === "DateTime64") return dateTime64(Math.max(unit.scale, scaleOf(type)), zone);
  if (unit.base !== "second" && !hasTimeOfDay(type)) return { ...type, nullable: false };
  return type.kind === "Date32" ? dateTime64(DEFAULT_SCALE, zone) : dateTime(zone);
}

/** Moves a date or time by some of the unit's base. It gives an `i64` of whatever the result's type counts. */
function shift(row: RowContext, cell: Cell, unit: Unit, amount: Term, type: DataType): Term {
  const { routine } = row;
  const scale = scaleOf(type);
  // Days and months keep the time that clocks show, and shorter units are time that passes.
  const zone = new Zone(row, isCalendarUnit(unit) ? zoneNameOf(type) : undefined);
  const moment = zone.wallTime(cell);
  const start = routine.let(hasTimeOfDay(type) ? moment.ticks(scale) : moment.days().to("i64"));
  const perDay = hasTimeOfDay(type) ? SECONDS_PER_DAY * 10 ** scale : 1;
  if (unit.base === "month") {
    const day = moment.days();
    const days = routine.call(datesModule, "addMonths", day, amount).sub(day);
    const moved = zone.instantOf(routine.let(start.add(days.to("i64").mul(perDay))), scale);
    // ClickHouse stops at 1970 here, though it lets days and seconds wrap around.
    return isSigned(type) ? moved : notNegative(routine, moved);
  }
  const perUnit = unit.base === "day" ? perDay : 10 ** (scale - unit.scale);
  const moved = zone.instantOf(routine.let(start.add(amount.mul(perUnit))), scale);
  if (type.kind === "DateTime64") {
    const estimate = start.to("f64").add(amount.to("f64").mul(perUnit));
    row.failIf(estimate.apply("abs").ge(2 ** 63), { code: "DECIMAL_OVERFLOW", message: "A DateTime64 overflowed" });
  }
  return type.kind === "Date32" ? clamp(routine, moved, ...DAY_RANGE) : moved;
}

function shifting(direction: Direction, unit: Unit): ScalarFunction {
  const name = `${direction}${unit.name}s`;
  return {
    name,
    arity: [2, 3],
    bind: (args) => {
      const time = args[0]!;
      if (isString(time.type)) {
        const parsed = cast(time, { ...dateTime64(DEFAULT_SCALE, undefined), nullable: time.type.nullable });
        return call(name, args.with(0, parsed));
      }
      checkTypes(name, args, unit.base === "tick" || args[2] ? hasTimeOfDay : isTemporal, isNumber, isString);
      const type = shiftedType(time.type, unit, timeZoneOf(name, args, 2));
      const factor = direction === "add" ? unit.size : -unit.size;
      return {
        type,
        canFail: type.kind === "DateTime64",
        emit: (row, [cell, count]) => {
          const amount = row.routine.let(count!.value.to("i64").mul(factor));
          const moved = shift(row, cell!, unit, amount, type);
          return type.kind === "Date" ? moved.wrap("u16") : moved.to(registerOf(type));
        },
      };
    },
  };
}

/** Binds `plus` or `minus` if a date or a time is involved. */
export function bindTemporalArithmetic(name: "plus" | "minus", args: readonly Expr[]): Overload | Expr | undefined {
  if (!args.some(({ type }) => isTemporal(type))) return undefined;
  const [time, other] = name === "plus" && isNumber(args[0]!.type) ? [args[1]!, args[0]!] : [args[0]!, args[1]!];
  if (isTemporal(time.type) && isNumber(other.type)) {
    const unit = hasTimeOfDay(time.type) ? SECOND : DAY;
    return call(`${name === "plus" ? "add" : "subtract"}${unit.name}s`, [time, other]);
  }
  if (name === "minus" && isTemporal(time.type) && isTemporal(other.type)) return bindDifference(args);
  throw illegalTypes(name, args);
}

function bindDifference(args: readonly Expr[]): EmittedOverload {
  const types = args.map(({ type }) => type);
  if (!types.every(hasTimeOfDay) && !types.every(({ kind }) => kind === "Date")) throw illegalTypes("minus", args);
  if (types.some(({ kind }) => kind === "DateTime64")) {
    const scale = Math.max(...types.map(scaleOf));
    return {
      type: decimalType(DECIMAL_PRECISIONS[64], scale),
      emit: ({ routine }, [a, b]) => new Moment(routine, a!).ticks(scale).sub(new Moment(routine, b!).ticks(scale)),
    };
  }
  return { type: dataType("Int32"), emit: (_, [a, b]) => a!.value.sub(b!.value) };
}

interface ZonedTime {
  readonly zone: Zone;
  readonly cell: Cell;
}

function inBaseOf({ zone, cell }: ZonedTime, unit: Unit): Term {
  return (isCalendarUnit(unit) ? zone.wallTime(cell) : zone.instant(cell)).inBaseOf(unit);
}

/** How many of the unit's boundaries lie between two moments. */
function boundariesBetween(start: ZonedTime, end: ZonedTime, unit: Unit): Term {
  const ordinal = (time: ZonedTime): Term => {
    const origin = unit === WEEK ? MONDAY : unit === HOUR ? -time.zone.offsetIn1970 % HOUR.size : 0;
    return stepsIn(time.zone.row.routine, inBaseOf(time, unit).sub(origin), unit.size);
  };
  return ordinal(end).sub(ordinal(start));
}

/** How many whole units fit between two moments. */
function wholeUnitsBetween(start: ZonedTime, end: ZonedTime, unit: Unit): Term {
  const { routine } = start.zone.row;
  /** Orders the moments that have the same count of the unit's base. */
  const remainder = ({ zone, cell }: ZonedTime): Term => {
    const moment = zone.wallTime(cell);
    const nanoseconds = moment.fraction(9).to("i64");
    if (unit.base === "tick") return nanoseconds.rem(10 ** (9 - unit.scale));
    if (unit.base === "second") return nanoseconds;
    const days = moment.dateDigits().rem(unit.base === "month" ? 100 : 1);
    return days.mul(SECONDS_PER_DAY).add(moment.secondOfDay()).to("i64").mul(1e9).add(nanoseconds);
  };
  const crossed = routine.let(inBaseOf(end, unit).sub(inBaseOf(start, unit)));
  const excess = routine.let(remainder(end).sub(remainder(start)));
  const correction = crossed
    .lt(0)
    .and(excess.gt(0))
    .sub(crossed.gt(0).and(excess.lt(0)));
  return crossed.add(correction.to("i32").to("i64")).div(unit.size);
}

function between(name: string, aliases: readonly string[], measure: typeof boundariesBetween): ScalarFunction {
  return {
    name,
    aliases,
    anyCase: true,
    arity: [3, 4],
    bind: (args) => {
      checkTypes(name, args, isString, isTemporal, isTemporal, isString);
      const given = args[3] && timeZoneOf(name, args, 3);
      const unit = unitArgument(name, args);
      return {
        type: INT64,
        emit: (row, [, start, end]) => {
          const zoned = (cell: Cell): ZonedTime => ({ zone: new Zone(row, given ?? zoneNameOf(cell.type)), cell });
          return measure(zoned(start!), zoned(end!), unit);
        },
      };
    },
  };
}

export const DATE_ARITHMETIC_FUNCTIONS: readonly ScalarFunction[] = [
  ...UNITS.flatMap((unit) => [shifting("add", unit), shifting("subtract", unit)]),
  between("dateDiff", ["date_diff", "timestampDiff", "timestamp_diff"], boundariesBetween),
  between("age", [], wholeUnitsBetween),
];
