import { type DataType, MillraceError } from "@millrace/chunk";
import { dataType, integerRange, isInteger, isTemporal, notImplemented } from "@millrace/chunk/internal";
import type { Term } from "@millrace/kernels";
import { registerOf } from "../compiler/cell.js";
import { constant, type Expr, textConstant } from "../expression/expr.js";
import { checkTypes, illegalTypes } from "../signature.js";
import type { EmittedOverload, ScalarFunction } from "./definition.js";
import { clamp } from "./terms.js";
import { isString } from "./text/views.js";
import { firstDayOfMonth, floorTo, MONDAY, Moment } from "./time/moment.js";
import { dateTime, dateTime64, hasTimeOfDay, isExtended, scaleOf, timeZoneOf } from "./time/types.js";
import {
  DAY,
  HOUR,
  intervalOf,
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

const DATE = dataType("Date");
const JANUARY_1900 = 1900 * 12;
/** Keeps every step, in its unit's base, within 64 bits. */
const MAX_COUNT = 2 ** 40;

/** Whether periods of this unit start on a date, rather than at a time. */
function givesDate(unit: Unit): boolean {
  return unit === WEEK || unit.base === "month";
}

/** The start of the period of `count` units that holds the moment: in days if `givesDate`, or else in ticks or seconds. */
function startOfPeriod(moment: Moment, unit: Unit, count: number): Term {
  const { routine } = moment;
  const step = count * unit.size;
  const roundDown = (value: Term, origin = 0): Term => {
    const wide = step < 2 ** 31 && origin === 0 ? value : value.to("i64");
    return floorTo(routine, wide.sub(origin), step).add(origin);
  };
  switch (unit.base) {
    case "tick":
      return roundDown(moment.ticks(unit.scale));
    case "second": {
      if (unit !== HOUR || count === 1) return roundDown(moment.seconds());
      // Periods of several hours start afresh each day.
      const sinceStart = moment.secondOfDay().rem(Math.min(step, SECONDS_PER_DAY));
      return moment.seconds().to("i64").sub(sinceStart.to("i64"));
    }
    case "day":
      return unit === WEEK ? roundDown(moment.days(), MONDAY) : roundDown(moment.days()).to("i64").mul(SECONDS_PER_DAY);
    case "month":
      return firstDayOfMonth(routine, roundDown(moment.months(), unit === YEAR || count === 1 ? 0 : JANUARY_1900));
  }
}

/**
 * A result that its type cannot hold is moved to the nearer end. The exception, as in ClickHouse, is a DateTime made
 * from a DateTime64, which wraps around.
 */
function rounding(type: DataType, round: (moment: Moment) => Term): EmittedOverload {
  return {
    type,
    emit: ({ routine }, [cell]) => {
      const rounded = round(new Moment(routine, cell!));
      const wraps = type.kind === "DateTime" && hasTimeOfDay(cell!.type);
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

function startOf(name: string, unit: Unit, count = 1, ...aliases: string[]): ScalarFunction {
  return {
    name,
    aliases,
    arity: [1, 2],
    bind: (args) => {
      checkHasUnit(name, args, args[0]!, unit);
      return rounding(periodType(unit, timeZoneOf(name, args, 1)), (moment) => startOfPeriod(moment, unit, count));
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
      timeZoneOf(name, args, 2);
      const firstDay = firstDayOfWeek(modeArgument(name, args));
      return rounding(DATE, (moment) => moment.days().sub(moment.weekday(firstDay)).add(index));
    },
  };
}

const toLastDayOfMonth: ScalarFunction = {
  name: "toLastDayOfMonth",
  aliases: ["LAST_DAY"],
  arity: [1, 2],
  bind: (args) => {
    checkTypes("toLastDayOfMonth", args, isTemporal, isString);
    timeZoneOf("toLastDayOfMonth", args, 1);
    return rounding(DATE, (moment) => firstDayOfMonth(moment.routine, moment.months().add(1)).sub(1));
  },
};

const toStartOfSecond: ScalarFunction = {
  name: "toStartOfSecond",
  arity: [1, 2],
  bind: (args) => {
    checkTypes("toStartOfSecond", args, ({ kind }) => kind === "DateTime64", isString);
    const scale = scaleOf(args[0]!.type);
    const type = dateTime64(scale, timeZoneOf("toStartOfSecond", args, 1));
    return rounding(type, (moment) => moment.seconds().mul(10 ** scale));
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
    return { ...rounding(type, (moment) => startOfPeriod(moment, unit, 1)), args: [time] };
  },
};

const toStartOfInterval: ScalarFunction = {
  name: "toStartOfInterval",
  aliases: ["time_bucket", "date_bin"],
  arity: [2, 4],
  bind: (args) => {
    const name = "toStartOfInterval";
    const [time, interval] = [args[0]!, intervalOf(args[1]!)];
    if (!interval || !isInteger(interval.count.type)) throw illegalTypes(name, args);
    if (args[2] && isTemporal(args[2].type)) throw notImplemented(`${name} with an origin`);
    const { unit } = interval;
    checkHasUnit(name, args, time, unit);
    if (interval.count.kind !== "constant") {
      throw new MillraceError("ILLEGAL_COLUMN", `The interval of function ${name} must be a constant`);
    }
    const count = Number(interval.count.value);
    if (count < 1 || count > MAX_COUNT) {
      throw new MillraceError("ARGUMENT_OUT_OF_BOUND", `The interval of function ${name} must be from 1 to 2^40 units`);
    }
    return {
      ...rounding(periodType(unit, timeZoneOf(name, args, 2)), (moment) => startOfPeriod(moment, unit, count)),
      // An interval cannot be computed. Its parts stand in for it, so that calls with different ones are told apart.
      args: [time, textConstant(unit.name), constant(count, dataType("Float64"))],
    };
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
