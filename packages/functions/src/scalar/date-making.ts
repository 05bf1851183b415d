import type { DataType } from "@millrace/chunk";
import { dataType, isInteger, isNumber } from "@millrace/chunk/internal";
import { checkTypes } from "../signature.js";
import type { ScalarFunction } from "./definition.js";
import { isString } from "./text/views.js";
import { daysOf, secondsOf, startOfYear, withinDateTime } from "./time/civil-time.js";
import { dateTime, dateTime64, timeZoneOf } from "./time/types.js";
import { MICROSECOND, MILLISECOND, NANOSECOND, type Unit } from "./time/units.js";

type DateKind = "Date" | "Date32";
/** A year, a month and a day, or a year and a day of the year. */
type Parts = readonly number[];

const FIRST_YEAR = { Date: 1970, Date32: 1900 };
const LAST_DAY = { Date: daysOf(2149, 6, 6), Date32: daysOf(2299, 12, 31) };

function isWithin(value: number, min: number, max: number): boolean {
  return value >= min && value <= max;
}

/** Parts that make no date within the type's range give 1970-01-01. Any month may have 31 days, which run on. */
function makeDate(kind: DateKind, parts: Parts): number {
  const [year = 0, month = 0, day = 0] = parts.length === 2 ? parts.toSpliced(1, 0, 1) : parts;
  const days = daysOf(year, month, day);
  const isValid = isWithin(month, 1, 12) && isWithin(day, 1, parts.length === 2 ? 365 : 31);
  return isValid && year >= FIRST_YEAR[kind] && days <= LAST_DAY[kind] ? days : 0;
}

function makeDateTime([year = 0, month = 0, day = 0, ...clock]: Parts, type: DataType): number {
  const [hour = 0, minute = 0, second = 0] = clock;
  const isValid = isWithin(month, 1, 12) && isWithin(day, 1, 31) && clock.every((part) => isWithin(part, 0, 99));
  if (!isValid || !(year >= FIRST_YEAR.Date32)) return 0;
  return withinDateTime(secondsOf({ ...startOfYear(Math.min(year, 9999)), month, day, hour, minute, second }, type));
}

function wholeNumbers(values: readonly unknown[]): number[] {
  return values.map((value) => Math.trunc(Number(value)));
}

function dateMakers(kind: DateKind): ScalarFunction[] {
  const maker = (name: string, arity: ScalarFunction["arity"], split: (numbers: Parts) => Parts): ScalarFunction => ({
    name,
    anyCase: true,
    arity,
    bind: (args) => {
      checkTypes(name, args, isNumber);
      return { type: dataType(kind), values: (values) => makeDate(kind, split(wholeNumbers(values))) };
    },
  });
  return [
    maker(`make${kind}`, [2, 3], (parts) => parts),
    maker(`YYYYMMDDTo${kind}`, 1, ([digits = 0]) =>
      wholeNumbers([digits / 10_000, (digits / 100) % 100, digits % 100]),
    ),
  ];
}

function fromUnixTicks({ name: unit, scale }: Unit): ScalarFunction {
  const name = `fromUnixTimestamp64${unit.replace("second", "")}`;
  return {
    name,
    arity: [1, 2],
    bind: (args) => {
      checkTypes(name, args, isInteger, isString);
      return { type: dateTime64(scale, timeZoneOf(name, args, 1)), emit: (_, [ticks]) => ticks!.value.to("i64") };
    },
  };
}

export const DATE_MAKING_FUNCTIONS: readonly ScalarFunction[] = [
  ...dateMakers("Date"),
  ...dateMakers("Date32"),
  {
    name: "makeDateTime",
    anyCase: true,
    arity: [6, 7],
    bind: (args) => {
      const numbers = args.slice(0, 6);
      checkTypes("makeDateTime", numbers, isNumber);
      const type = dateTime(timeZoneOf("makeDateTime", args, 6));
      return { type, args: numbers, values: (values) => makeDateTime(wholeNumbers(values), type) };
    },
  },
  ...[MILLISECOND, MICROSECOND, NANOSECOND].map(fromUnixTicks),
];
