import type { DataType } from "@millrace/chunk";
import { dataType, zoneNameOf } from "@millrace/chunk/internal";
import { textConstant } from "../expression/expr.js";
import { checkTypes } from "../signature.js";
import type { EmittedOverload, ScalarFunction } from "./definition.js";
import { isString } from "./text/views.js";
import { dateTime, dateTime64, hasTimeOfDay, timeZoneOf } from "./time/types.js";
import { Zone } from "./time/zone.js";

/** The zone of a time whose type names none. */
const DEFAULT_ZONE = "UTC";

/** The same instant, to be shown in another zone. */
function relabelled(type: DataType, zone: string | undefined): EmittedOverload {
  return {
    type: type.kind === "DateTime64" ? dateTime64(type.scale, zone) : dateTime(zone),
    emit: (_, [time]) => time!.value,
  };
}

/** A CAST to a time that names no zone keeps the one that the value has. */
export function inheritsZone(from: DataType, to: DataType): boolean {
  return zoneNameOf(from) !== undefined && hasTimeOfDay(to) && zoneNameOf(to) === undefined;
}

export const WITHOUT_TIME_ZONE: ScalarFunction = {
  name: "withoutTimeZone",
  arity: 1,
  bind: ([time]) => relabelled(time!.type, undefined),
};

export const TIME_ZONE_FUNCTIONS: readonly ScalarFunction[] = [
  { name: "timezone", aliases: ["timeZone", "serverTimezone"], arity: 0, bind: () => textConstant(DEFAULT_ZONE) },
  {
    name: "toTimezone",
    aliases: ["toTimeZone"],
    arity: 2,
    bind: (args) => {
      checkTypes("toTimezone", args, hasTimeOfDay, isString);
      return relabelled(args[0]!.type, timeZoneOf("toTimezone", args, 1));
    },
  },
  {
    name: "timezoneOf",
    aliases: ["timeZoneOf"],
    arity: 1,
    handlesNulls: true,
    bind: (args) => {
      checkTypes("timezoneOf", args, hasTimeOfDay);
      return textConstant(zoneNameOf(args[0]!.type) ?? DEFAULT_ZONE);
    },
  },
  {
    name: "timezoneOffset",
    aliases: ["timeZoneOffset"],
    arity: [1, 2],
    bind: (args) => {
      checkTypes("timezoneOffset", args, hasTimeOfDay, isString);
      const zone = timeZoneOf("timezoneOffset", args, 1);
      return { type: dataType("Int32"), emit: (row, [time]) => new Zone(row, zone).offsetAt(time!).to("i32") };
    },
  },
];
