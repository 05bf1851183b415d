// The current time. These are not volatile, so the planner folds them and every thread gets the same constant.
import { dataType, isInteger } from "@millrace/chunk/internal";
import { checkTypes } from "../signature.js";
import type { ScalarFunction } from "./definition.js";
import { isString } from "./text/views.js";
import { dateTime, dateTime64, scaleArgument, timeZoneOf } from "./time/types.js";
import { SECONDS_PER_DAY } from "./time/units.js";

let reading: number | undefined;

/** Milliseconds since 1970. The clock stands still until the caller next awaits, so a query's calls all agree. */
function readClock(): number {
  if (reading === undefined) {
    reading = Date.now();
    queueMicrotask(() => {
      reading = undefined;
    });
  }
  return reading;
}

function daysAgo(days: number): ScalarFunction["bind"] {
  return () => ({ type: dataType("Date"), values: () => Math.floor(readClock() / 1000 / SECONDS_PER_DAY) - days });
}

export const CLOCK_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: "now",
    anyCase: true,
    aliases: ["current_timestamp", "localtimestamp"],
    arity: [0, 1],
    bind: (args) => ({ type: dateTime(timeZoneOf("now", args, 0)), values: () => Math.floor(readClock() / 1000) }),
  },
  {
    name: "now64",
    anyCase: true,
    arity: [0, 2],
    bind: (args) => {
      checkTypes("now64", args, isInteger, isString);
      const scale = scaleArgument("now64", args, 0);
      const type = dateTime64(scale, timeZoneOf("now64", args, 1));
      return { type, values: () => (BigInt(readClock()) * 10n ** BigInt(scale)) / 1000n };
    },
  },
  { name: "today", anyCase: true, aliases: ["curdate", "current_date"], arity: 0, bind: daysAgo(0) },
  { name: "yesterday", arity: 0, bind: daysAgo(1) },
];
