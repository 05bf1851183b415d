import { type DataType, MillraceError } from "@millrace/chunk";
import { dataType, integerRange, isInteger, isTemporal, notImplemented } from "@millrace/chunk/internal";
import type { Term } from "@millrace/kernels/internal";
import { type Cell, registerOf } from "../compiler/cell.js";
import type { Expr } from "../expression/expr.js";
import { checkTypes, illegalTypes } from "../signature.js";
import { scaleOf } from "../types/times.js";
import type { EmittedOverload, ScalarFunction } from "./definition.js";
import { intervalOf } from "./intervals.js";
import { clamp } from "./terms.js";
import { isString } from "./text/views.js";
import { firstDayOfMonth, floorTo, MONDAY, Moment } from "./time/moment.js";
import { dateTime, dateTime64, hasTimeOfDay, isExtended, timeZoneOf } from "./time/types.js";
import {
  DAY,
  HOUR,
  MINUTE,
  MONTH,
  QUARTER,
  SECONDS_PER_DAY,
  type Unit,
  unitArgument,
  WEEK,
  YEAR,
} from "./time/units.js";
import { firstDayOfWeek, modeArgument } from "./time/weeks.js";
import { Zone } from "./time/zone.js";

const DATE = dataType("Date");
const JANUARY_1900 = 1900 * 12;
/** Keeps every step, in its unit's base, within 64 bits. */
const MAX_COUNT = 2 ** 40;

/** Whether periods of this unit start on a date, rather than at a time. */
function givesDate(unit: Unit): boolean {
  return unit === WEEK || unit.base === "month";
}

/** The start of the period of `count` units that holds a time: in days if `givesDate`, or else in ticks or seconds. */
function startOfPeriod(zone: Zone, cell: Cell, unit: Unit, count: number): Term {
  const { routine } = zone.row;
  const instant = new Moment(routine, cell);
  const step = count * unit.size;
  const roundDown = (value: Term, origin = 0): Term => {
    const wide = step < 2 ** 31 && origin === 0 ? value : value.to("i64");
    return floorTo(routine, wide.sub(origin), step).add(origin);
  };
  switch (unit.base) {
    case "tick":
      return roundDown(instant.ticks(unit.scale));
    case "second": {
      if (unit === HOUR && count > 1) {
        // Periods of several hours start afresh each day.
        const moment = zone.wallTime(cell);
        const sinceStart = moment.secondOfDay().rem(Math.min(step, SECONDS_PER_DAY));
        const start = routine.let(moment.seconds().to("i64").sub(sinceStart.to("i64")));
        return zone.firstInstantFrom(start);
      }
      // ClickHouse counts from 1970 where the zone allows, and otherwise from the start of the day.
      const grain = unit !== HOUR && step % MINUTE.size === 0 ? MINUTE : HOUR;
      if (step === 1 || zone.keepsStepWith(grain.size)) return roundDown(instant.seconds());
      const dayStart = zone.startOfDay(zone.wallTime(cell).days());
      return roundDown(instant.seconds().to("i64").sub(dayStart)).add(dayStart);
    }
    case "day": {
      const day = zone.wallTime(cell).days();
      return unit === WEEK ? roundDown(day, MONDAY) : zone.startOfDay(roundDown(day));
    }
    case "month":
      return firstDayOfMonth(
        routine,
        roundDown(zone.wallTime(cell).months(), unit === YEAR || count === 1 ? 0 : JANUARY_1900),
      );
  }
}

/**
 * A result that its type cannot hold is moved to the nearer end. The exception, as in ClickHouse, is a DateTime made
 * from a DateTime64, which wraps around.
 */
function rounding(type: DataType, zone: string | undefined, round: (zone: Zone, cell: Cell) => Term): EmittedOverload {
  return {
    type,
    emit: (row, [cell]) => {
      const { routine } = row;
      const local = new Zone(row, zone);
      const rounded = round(local, cell!);
      const wraps = type.kind === "DateTime" && hasTimeOfDay(cell!.type) && (local.isUtc || isExtended(cell!.type));
      const fitted = wraps || isExtended(type) ? rounded : clamp(routine, rounded.to("i64"), ...integerRange(type));
      return fitted.to(registerOf(type));
    },
  };
}

function checkHasUnit(name: string, args: readonly Expr[], time: Expr, unit: Unit): void {
  const { type } = time;
  const hasUnit = { tick: type.kind === "DateTime64", second: hasTimeOfDay(type), day: true, month: true }[unit.base];
  if (!isTemporal(type) || !hasUnit) throw illegalTypes(name, args);
}

function periodType(unit: Unit, zone: string | undefined): DataType {
  if (unit.base === "tick") return dateTime64(unit.scale, zone);
  return givesDate(unit) ? DATE : dateTime(zone);
}

function toPeriod(
  unit: Unit,
  count: number,
  zoneName: string | undefined,
  type = periodType(unit, zoneName),
): EmittedOverload {
  return rounding(type, zoneName, (zone, cell) => startOfPeriod(zone, cell, unit, count));
}

function startOf(name: string, unit: Unit, count = 1, ...aliases: string[]): ScalarFunction {
  return {
    name,
    aliases,
    arity: [1, 2],
    bind: (args) => {
      checkHasUnit(name, args, args[0]!, unit);
      return toPeriod(unit, count, timeZoneOf(name, args, 1));
    },
  };
}

/** The day of the week at `index`, where the second argument says on which day weeks start. */
function dayInWeek(name: string, index: number): ScalarFunction {
  return {
    name,
    arity: [1, 3],
    bind: (args) => {
      checkTypes(name, args, isTemporal, isInteger, isString);
      const firstDay = firstDayOfWeek(modeArgument(name, args));
      return rounding(DATE, timeZoneOf(name, args, 2), (zone, cell) => {
        const moment = zone.wallTime(cell);
        return moment.days().sub(moment.weekday(firstDay)).add(index);
      });
    },
  };
}

const toLastDayOfMonth: ScalarFunction = {
  name: "toLastDayOfMonth",
  aliases: ["LAST_DAY"],
  arity: [1, 2],
  bind: (args) => {
    checkTypes("toLastDayOfMonth", args, isTemporal, isString);
    return rounding(DATE, timeZoneOf("toLastDayOfMonth", args, 1), (zone, cell) =>
      firstDayOfMonth(zone.row.routine, zone.wallTime(cell).months().add(1)).sub(1),
    );
  },
};

const toStartOfSecond: ScalarFunction = {
  name: "toStartOfSecond",
  arity: [1, 2],
  bind: (args) => {
    checkTypes("toStartOfSecond", args, ({ kind }) => kind === "DateTime64", isString);
    const scale = scaleOf(args[0]!.type);
    const type = dateTime64(scale, timeZoneOf("toStartOfSecond", args, 1));
    return rounding(type, undefined, (zone, cell) =>
      zone
        .instant(cell)
        .seconds()
        .mul(10 ** scale),
    );
  },
};

const dateTrunc: ScalarFunction = {
  name: "dateTrunc",
  aliases: ["DATE_TRUNC"],
  arity: [2, 3],
  bind: (args) => {
    checkTypes("dateTrunc", args, isString, isTemporal, isString);
    const unit = unitArgument("dateTrunc", args);
    const time = args[1]!;
    checkHasUnit("dateTrunc", args, time, unit);
    const zone = timeZoneOf("dateTrunc", args, 2);
    const extendedType = givesDate(unit) ? dataType("Date32") : dateTime64(unit.scale, zone);
    const type = isExtended(time.type) ? extendedType : periodType(unit, zone);
    return { ...toPeriod(unit, 1, zone, type), args: [time] };
  },
};

const toStartOfInterval: ScalarFunction = {
  name: "toStartOfInterval",
  aliases: ["time_bucket", "date_bin"],
  arity: [2, 4],
  bind: (args) => {
    const name = "toStartOfInterval";
    const [time, interval] = [args[0]!, intervalOf(args[1]!)];
    if (!interval) throw illegalTypes(name, args);
    if (args[2] && isTemporal(args[2].type)) throw notImplemented(`${name} with an origin`);
    if (args[3]) throw illegalTypes(name, args);
    const { unit } = interval;
    checkHasUnit(name, args, time, unit);
    if (interval.count.kind !== "constant") {
      throw new MillraceError("ILLEGAL_COLUMN", `The interval of function ${name} must be a constant`);
    }
    const count = Number(interval.count.value);
    if (count < 1 || count > MAX_COUNT) {
      throw new MillraceError("ARGUMENT_OUT_OF_BOUND", `The interval of function ${name} must be from 1 to 2^40 units`);
    }
    return { ...toPeriod(unit, count, timeZoneOf(name, args, 2)), args: [time] };
  },
};

export const DATE_ROUNDING_FUNCTIONS: readonly ScalarFunction[] = [
  startOf("toStartOfYear", YEAR),
  startOf("toStartOfQuarter", QUARTER),
  startOf("toStartOfMonth", MONTH),
  startOf("toMonday", WEEK),
  startOf("toStartOfDay", DAY),
  startOf("toStartOfHour", HOUR),
  startOf("timeSlot", MINUTE, 30),
  startOf("toStartOfFifteenMinutes", MINUTE, 15),
  startOf("toStartOfTenMinutes", MINUTE, 10),
  startOf("toStartOfFiveMinutes", MINUTE, 5, "toStartOfFiveMinute"),
  startOf("toStartOfMinute", MINUTE),
  toStartOfSecond,
  dayInWeek("toStartOfWeek", 0),
  dayInWeek("toLastDayOfWeek", 6),
  toLastDayOfMonth,
  dateTrunc,
  toStartOfInterval,
];
